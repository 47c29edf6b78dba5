import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { installSystemPackages } from '../install/debian.ts';
import { findProgram, runProgram } from '../install/programs.ts';
import type { Launch } from '../launch.ts';

export interface Realm {
  /** The value for `KRB5_CONFIG`. Always set it, because the system's file may refer to a real realm. */
  krb5Config: string;
  /** The client principal, and its keytab for `KRB5_CLIENT_KTNAME`. */
  principal: string;
  keytab: string;
  servicePrincipal: string;
  httpPrincipal: string;
  /** The keytab with the keys of `servicePrincipal` and `httpPrincipal`. */
  serviceKeytab: string;
}

const REALM = 'FORAGER.TEST';

/** Starts an MIT key distribution center with one user and one Hive service. */
export async function startKdc(launch: Launch): Promise<Realm> {
  const resolveToolPath = (name: string) => findProgram(name) ?? `/usr/sbin/${name}`;
  if (!['krb5kdc', 'kadmin.local', 'kinit'].every((name) => existsSync(resolveToolPath(name)))) {
    await installSystemPackages('Kerberos', ['krb5-kdc', 'krb5-admin-server', 'krb5-user']);
  }
  const realm: Realm = {
    krb5Config: launch.writeFile('krb5.conf', buildKrb5Config(launch, await launch.allocatePort())),
    principal: `analyst@${REALM}`,
    keytab: launch.resolvePath('analyst.keytab'),
    servicePrincipal: `hive/localhost@${REALM}`,
    httpPrincipal: `HTTP/localhost@${REALM}`,
    serviceKeytab: launch.resolvePath('hive.keytab'),
  };
  const env = { KRB5_CONFIG: realm.krb5Config, KRB5_KDC_PROFILE: realm.krb5Config, KRB5CCNAME: 'MEMORY:' };
  const addPrincipal = async (principal: string, keytab: string) => {
    await runProgram(resolveToolPath('kadmin.local'), ['addprinc', '-randkey', principal], { env });
    await runProgram(resolveToolPath('kadmin.local'), ['ktadd', '-k', keytab, principal], { env });
  };
  await runProgram(resolveToolPath('kdb5_util'), ['create', '-s', '-P', randomUUID()], { env });
  await addPrincipal(realm.principal, realm.keytab);
  await addPrincipal(realm.servicePrincipal, realm.serviceKeytab);
  await addPrincipal(realm.httpPrincipal, realm.serviceKeytab);
  launch.spawn(resolveToolPath('krb5kdc'), ['-n', '-P', launch.resolvePath('kdc.pid')], { env });
  await launch.waitUntil(() =>
    runProgram(resolveToolPath('kinit'), ['-k', '-t', realm.keytab, realm.principal], { env }),
  );
  return realm;
}

function buildKrb5Config(launch: Launch, port: number): string {
  return `[libdefaults]
default_realm = ${REALM}
dns_lookup_kdc = false
dns_canonicalize_hostname = false
rdns = false
qualify_shortname = ""
udp_preference_limit = 1

[realms]
${REALM} = {
  kdc = 127.0.0.1:${port}
  kdc_listen = 127.0.0.1:${port}
  kdc_tcp_listen = 127.0.0.1:${port}
  database_name = ${launch.resolvePath('principals')}
  key_stash_file = ${launch.resolvePath('master-key')}
}

[domain_realm]
localhost = ${REALM}
`;
}
