import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.solr.client.solrj.embedded.SSLConfig;
import org.apache.solr.cloud.MiniSolrCloudCluster;
import org.apache.solr.embedded.JettyConfig;
import org.apache.solr.embedded.JettySolrRunner;

/**
 * A one-node SolrCloud with its own ZooKeeper. Arguments: its port, its home, and the directory of the default config set.
 * System properties: `securityFile` is a security.json; `standaloneHome` and `standalonePort` add a standalone Solr.
 * `javax.net.ssl.trustStore` enables TLS, and is also the key store.
 */
public final class SolrNodes {
  public static void main(String[] args) throws Exception {
    // This one goes first, because the cloud sets a system property that would make it join.
    String standaloneHome = System.getProperty("standaloneHome");
    if (standaloneHome != null) new JettySolrRunner(standaloneHome, onPort(System.getProperty("standalonePort"))).start();

    MiniSolrCloudCluster cloud = new MiniSolrCloudCluster(1, Files.createDirectories(Path.of(args[1])), onPort(args[0]));
    String securityFile = System.getProperty("securityFile");
    if (securityFile != null) cloud.getZkClient().setData("/security.json", Files.readAllBytes(Path.of(securityFile)), true);
    Path configSet = Path.of(args[2]);
    cloud.uploadConfigSet(configSet, "_default");
    // An upload goes file by file. The harness waits for this second name, which shows that the first is whole.
    cloud.uploadConfigSet(configSet, "ready");
    Thread.sleep(Long.MAX_VALUE);
  }

  private static JettyConfig onPort(String port) {
    String keyStore = System.getProperty("javax.net.ssl.trustStore");
    String password = System.getProperty("javax.net.ssl.trustStorePassword");
    SSLConfig tls = keyStore == null ? null : new SSLConfig(true, false, keyStore, password, keyStore, password);
    return JettyConfig.builder().setPort(Integer.parseInt(port)).withSSLConfig(tls).build();
  }
}
