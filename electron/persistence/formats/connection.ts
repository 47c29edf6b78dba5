import * as z from 'zod';
import { storeKindSchema } from '#shared/formats/logical-type.ts';
import {
  defineStoredObject,
  optionalFlag,
  optionalNumber,
  optionalText,
  text,
  texts,
} from '#shared/formats/stored-object.ts';
import { type Connection, SECRET_NAMES, type SecretName } from '#shared/model/connection.ts';
import type { VersionedFormat } from '../versioned-file.ts';

type SecretSource = NonNullable<Connection['secrets']>[SecretName];

/** An unknown key may be a security setting of a newer version, so it makes the connection unreadable. */
const STRICT = { isStrict: true };

const secretSourceSchema = z.union([
  z.enum(['keychain', 'ask']),
  defineStoredObject<Extract<SecretSource, { env: string }>>({ env: ['env', text] }, STRICT),
  defineStoredObject<Extract<SecretSource, { file: string }>>({ file: ['file', text] }, STRICT),
]);

const kerberosSchema = defineStoredObject<NonNullable<Connection['kerberos']>>(
  {
    principal: ['principal', optionalText],
    keytab: ['keytab', optionalText],
  },
  STRICT,
);

const awsSchema = defineStoredObject<NonNullable<Connection['aws']>>(
  {
    region: ['region', text],
    service: ['service', optionalText],
  },
  STRICT,
);

const sshSchema = defineStoredObject<NonNullable<Connection['ssh']>>(
  {
    host: ['host', text],
    port: ['port', optionalNumber],
    user: ['user', text],
    keyFile: ['keyFile', optionalText],
    hostKey: ['hostKey', optionalText],
  },
  STRICT,
);

export const storedConnectionSchema = defineStoredObject<Connection>(
  {
    name: ['name', text],
    formerNames: ['formerNames', texts.optional()],
    store: ['store', storeKindSchema],
    url: ['url', text],
    user: ['user', optionalText],
    secrets: ['secrets', z.partialRecord(z.enum(SECRET_NAMES), secretSourceSchema).optional()],
    ca: ['ca', optionalText],
    clientCertificate: ['clientCertificate', optionalText],
    clientKey: ['clientKey', optionalText],
    kerberos: ['kerberos', kerberosSchema.optional()],
    aws: ['aws', awsSchema.optional()],
    proxy: ['proxy', optionalText],
    ssh: ['ssh', sshSchema.optional()],
    staging: ['staging', optionalText],
    readOnly: ['readOnly', optionalFlag],
    production: ['production', optionalFlag],
    colour: ['colour', optionalText],
  },
  STRICT,
);

export const connectionFormat: VersionedFormat<Connection> = { version: 1, schema: storedConnectionSchema };
