import * as z from 'zod';
import type { Message } from '../i18n/message.ts';
import type { ErrorRecord } from './errors.ts';
import type { StoreKind } from './store-kind.ts';

export const SECRET_NAMES = [
  'password',
  'apiKey',
  'trustStorePassword',
  'keyPassword',
  'sshPassword',
  'proxyPassword',
  // The other secret settings of a pasted JDBC URL, such as a token or a header, in JDBC URL syntax.
  'urlSettings',
] as const;

export type SecretName = (typeof SECRET_NAMES)[number];

export type Secrets = Partial<Record<SecretName, string>>;

/** The source from which a secret is loaded on demand. A connection never contains the secret itself. */
const secretSourceSchema = z.union([
  z.strictObject({ env: z.string() }),
  z.strictObject({ file: z.string() }),
  z.enum(['keychain', 'ask']),
]);

export const buildConnectionSchema = (storeKinds: readonly StoreKind[]) =>
  z.strictObject({
    name: z.string().min(1),
    /** Previous names of the connection, which job files and stopped runs may still reference. */
    formerNames: z.array(z.string()).optional(),
    store: z.enum(storeKinds),
    url: z.string().min(1),
    user: z.string().optional(),
    secrets: z.partialRecord(z.enum(SECRET_NAMES), secretSourceSchema).optional(),
    /** A PEM, PKCS12 or JKS file of certificate authorities to trust in addition to the system's. */
    ca: z.string().optional(),
    /** A client certificate: PKCS12, JKS, or PEM with its key in the same file or in `clientKey`. */
    clientCertificate: z.string().optional(),
    clientKey: z.string().optional(),
    /**
     * Enables Kerberos authentication. `principal` is the user's principal. Without `keytab`, the cached ticket is used.
     */
    kerberos: z.strictObject({ principal: z.string().optional(), keytab: z.string().optional() }).optional(),
    /** Enables request signing with the AWS credentials from the environment. */
    aws: z.strictObject({ region: z.string(), service: z.string().optional() }).optional(),
    proxy: z.string().optional(),
    ssh: z
      .strictObject({
        host: z.string(),
        port: z.number().int().optional(),
        user: z.string(),
        keyFile: z.string().optional(),
        /** The SHA-256 fingerprint of the host key. If undefined, the key must be in known_hosts. */
        hostKey: z.string().optional(),
      })
      .optional(),
    /** The default staging transport for jobs that do not specify one. */
    staging: z.string().optional(),
    readOnly: z.boolean().optional(),
    production: z.boolean().optional(),
    colour: z.string().optional(),
  });

/** A server's address and authentication settings. It contains no secret, so it may be stored, logged and displayed. */
export type Connection = z.infer<ReturnType<typeof buildConnectionSchema>>;

/**
 * A connection with its resolved secrets, as passed to a connector. It exists only in the main, CLI and worker
 * processes.
 */
export interface Endpoint {
  connection: Connection;
  secrets: Secrets;
}

export interface ConnectionStep {
  step: 'name' | 'port' | 'tls' | 'login' | 'version' | 'rights';
  status: 'passed' | 'failed' | 'skipped';
  note?: Message;
  error?: ErrorRecord;
}

export interface ConnectionReport {
  ok: boolean;
  steps: ConnectionStep[];
  /** The product name and version that the server reports. */
  server?: string;
  /** A staging URL derived from the cluster's configuration. */
  suggestedStaging?: string;
}
