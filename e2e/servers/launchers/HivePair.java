import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.server.HiveServer2;

/**
 * Starts two HiveServer2 instances in one JVM, so that they share the embedded metastore and have separate sessions.
 * The first listens on the configured port, and the second on the port that is this program's argument.
 */
public final class HivePair {
  public static void main(String[] args) {
    startServer(new HiveConf());
    HiveConf secondSettings = new HiveConf();
    secondSettings.setIntVar(HiveConf.ConfVars.HIVE_SERVER2_THRIFT_PORT, Integer.parseInt(args[0]));
    startServer(secondSettings);
  }

  private static void startServer(HiveConf settings) {
    // HiveServer2 sets this when it starts its web UI, which is enabled by default and disabled here.
    settings.set("startcode", String.valueOf(System.currentTimeMillis()));
    HiveServer2 hive = new HiveServer2();
    hive.init(settings);
    hive.start();
  }
}
