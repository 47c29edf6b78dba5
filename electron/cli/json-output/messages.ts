import { defineStoredKeys, type StoredObject } from '#shared/formats/stored-object.ts';
import { formatFinding } from '#shared/i18n/format-finding.ts';
import type { Message } from '#shared/i18n/message.ts';
import type { Translate } from '#shared/i18n/translate.ts';
import type { ErrorRecord } from '#shared/model/errors.ts';
import type { Finding } from '#shared/model/finding.ts';
import { formatError } from '#electron/service/format-receipt.ts';
import { formatFix } from '../format-fix.ts';

// Each message is printed as translated text, beside a `code` that is the same in every language.

interface ErrorOutput {
  errorClass: string;
  code: string;
  message: string;
  detail?: string;
}

type FindingOutput = Omit<Finding, 'cause'> & { code: string };

const errorKeys = defineStoredKeys<ErrorOutput>({
  errorClass: 'class',
  code: 'code',
  message: 'message',
  detail: 'detail',
});
const failureKeys = defineStoredKeys<{ error: ErrorOutput }>({ error: 'error' });

const findingKeys = defineStoredKeys<FindingOutput>({
  severity: 'severity',
  code: 'code',
  loss: 'loss',
  field: 'field',
  message: 'message',
  example: 'example',
  fix: 'fix',
});

const exampleKeys = defineStoredKeys<NonNullable<Finding['example']>>({
  value: 'value',
  key: 'key',
});

export const translateMessage = ({ code, params }: Message, t: Translate): string => t(code, params);

export const serializeError = ({ class: errorClass, code, params, detail }: ErrorRecord, t: Translate): StoredObject =>
  errorKeys.serialize({ errorClass, code, message: formatError({ code, params }, t), detail });

/** Serializes the output of a command that failed before it had a result. */
export const serializeFailure = (error: ErrorRecord, t: Translate): StoredObject =>
  failureKeys.serialize({ error: serializeError(error, t) });

export const serializeFinding = (finding: Finding, t: Translate): StoredObject =>
  findingKeys.serialize({
    ...finding,
    code: finding.message.code,
    message: formatFinding(finding, t),
    example: finding.example && exampleKeys.serialize(finding.example),
    fix: finding.fix && formatFix(finding.fix, finding.field, t),
  });
