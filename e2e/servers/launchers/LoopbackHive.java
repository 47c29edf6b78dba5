import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.hive.service.cli.thrift.ThriftCLIService;
import org.apache.hive.service.server.HiveServer2;

/** Hive 1 to 3 have no password here and ignore their bind-host setting, so the host is put into the service itself. */
public final class LoopbackHive {
  public static void main(String[] args) throws Exception {
    HiveConf settings = new HiveConf();
    makeTransactionTables(settings);

    HiveServer2 hive = new HiveServer2();
    hive.init(settings);
    bind(hive, settings.getVar(HiveConf.ConfVars.HIVE_SERVER2_THRIFT_BIND_HOST));
    hive.start();
  }

  /** The metastore makes all its other tables by itself. */
  private static void makeTransactionTables(HiveConf settings) throws ReflectiveOperationException {
    Method prepare = Arrays.stream(TxnDbUtil.class.getMethods()).filter(m -> m.getName().equals("prepDb")).findFirst().get();
    prepare.invoke(null, Arrays.copyOf(new Object[] {settings}, prepare.getParameterCount())); // Before Hive 3 it takes none.
  }

  private static void bind(HiveServer2 hive, String host) throws ReflectiveOperationException {
    Object service = hive.getServices().stream().filter(ThriftCLIService.class::isInstance).findFirst().get();
    Field field = ThriftCLIService.class.getDeclaredField("hiveHost");
    field.setAccessible(true);
    field.set(service, host);
  }
}
