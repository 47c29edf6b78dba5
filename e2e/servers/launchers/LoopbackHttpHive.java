import java.lang.reflect.Field;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.cli.thrift.ThriftHttpCLIService;
import org.apache.hive.service.server.HiveServer2;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/**
 * Hive 4 in HTTP mode ignores its bind-host setting. So it starts on a port that nobody is told, and its
 * connector then moves to the loopback port that is this program's argument.
 */
public final class LoopbackHttpHive {
  public static void main(String[] args) throws Exception {
    HiveServer2 hive = new HiveServer2();
    hive.init(new HiveConf());
    hive.start();

    ServerConnector connector = (ServerConnector) jettyOf(hive).getConnectors()[0];
    connector.stop();
    connector.setHost("127.0.0.1");
    connector.setPort(Integer.parseInt(args[0]));
    connector.start();
  }

  private static Server jettyOf(HiveServer2 hive) throws ReflectiveOperationException {
    Object service = hive.getServices().stream().filter(ThriftHttpCLIService.class::isInstance).findFirst().orElseThrow();
    Field field = ThriftHttpCLIService.class.getDeclaredField("server");
    field.setAccessible(true);
    return (Server) field.get(service);
  }
}
