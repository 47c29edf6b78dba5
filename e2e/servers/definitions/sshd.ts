import { join } from 'node:path';
import { ensureCondaEnvironment } from '../install/conda.ts';
import { runProgram } from '../install/programs.ts';
import { unprivilegedUid, type Launch } from '../launch.ts';
import { exchangeBytes } from './readiness-probes.ts';

export interface SshServer {
  port: number;
  user: string;
  /** The user's private key. */
  keyFile: string;
  /** The server's public key. */
  hostKeyFile: string;
}

/** Starts an OpenSSH bastion with newly generated keys. It forwards to loopback ports, and runs no commands. */
export async function startSshd(launch: Launch): Promise<SshServer> {
  const environment = await ensureCondaEnvironment('openssh', ['openssh', 'nss_wrapper']);
  const binDirectory = join(environment, 'bin');
  const port = await launch.allocatePort();
  const [keyFile, hostKey] = [launch.resolvePath('user-key'), launch.resolvePath('host-key')];
  for (const file of [keyFile, hostKey])
    await runProgram(join(binDirectory, 'ssh-keygen'), ['-t', 'ed25519', '-N', '', '-f', file]);
  const configPath = launch.writeFile(
    'sshd_config',
    `ListenAddress 127.0.0.1:${port}
HostKey ${hostKey}
AuthorizedKeysFile ${keyFile}.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
MaxSessions 0
AllowTcpForwarding local
AllowStreamLocalForwarding no
PermitOpen 127.0.0.1:* localhost:*
PerSourcePenalties no
MaxStartups 100
`,
  );
  // nss_wrapper provides a separate user database, so this user needs no system account.
  const user = 'analyst';
  await launch.spawnUnprivileged(join(binDirectory, 'sshd'), ['-D', '-e', '-f', configPath], {
    LD_PRELOAD: join(environment, 'lib/libnss_wrapper.so'),
    NSS_WRAPPER_PASSWD: launch.writeFile(
      'passwd',
      `${user}:x:${unprivilegedUid}:${unprivilegedUid}::${launch.directory}:/bin/false\n`,
    ),
    NSS_WRAPPER_GROUP: launch.writeFile('group', `${user}:x:${unprivilegedUid}:\n`),
  });
  await launch.waitUntil(() => exchangeBytes(port, Buffer.from('SSH-2.0-probe\r\n')));
  return { port, user, keyFile, hostKeyFile: `${hostKey}.pub` };
}
