import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javassist.ClassPool;
import javassist.CtClass;

/**
 * Without its native library, Hadoop spawns `chmod` and `readlink` for every local file. This class makes the equivalent
 * system calls in the server's process, as the native library of a cluster does.
 */
public final class InProcessShell {
  /** Writes a copy of Hadoop's `Shell` class that calls `tryExecute` first to the directory `args[0]`. */
  public static void main(String[] args) throws Exception {
    CtClass shell = ClassPool.getDefault().get("org.apache.hadoop.util.Shell");
    shell
        .getMethod("execCommand", "(Ljava/util/Map;[Ljava/lang/String;J)Ljava/lang/String;")
        .insertBefore("if (InProcessShell.tryExecute($2)) return \"\";");
    shell.writeFile(args[0]);
  }

  /** Returns true if `command` was executed and has no output. Otherwise Hadoop spawns it, and reports any error. */
  public static boolean tryExecute(String[] command) {
    try {
      if (command.length == 2 && command[0].equals("readlink")) return !Files.isSymbolicLink(Path.of(command[1]));
      if (command.length != 3 || !command[0].equals("chmod")) return false;
      Files.setAttribute(Path.of(command[2]), "unix:mode", Integer.parseInt(command[1], 8));
      return true;
    } catch (IOException | IllegalArgumentException error) {
      return false;
    }
  }
}
