import javax.security.sasl.AuthenticationException;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;

/** Stands where LDAP would: it admits the one user and password that the server was started with. */
public final class OneUserLogin implements PasswdAuthenticationProvider {
  @Override
  public void Authenticate(String user, String password) throws AuthenticationException {
    if (user.equals(System.getProperty("login.user")) && password.equals(System.getProperty("login.password"))) return;
    throw new AuthenticationException("Wrong user or password");
  }
}
