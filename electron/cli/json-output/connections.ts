import { defineStoredKeys, serializeObject, type StoredObject } from '#shared/formats/stored-object.ts';
import type { Translate } from '#shared/i18n/translate.ts';
import type { Connection, ConnectionReport, ConnectionStep } from '#shared/model/connection.ts';
import { storedConnectionSchema } from '#electron/persistence/formats/connection.ts';
import { serializeError, translateMessage } from './messages.ts';

const reportKeys = defineStoredKeys<ConnectionReport>({
  ok: 'ok',
  steps: 'steps',
  server: 'server',
  suggestedStaging: 'suggestedStaging',
});

const stepKeys = defineStoredKeys<ConnectionStep>({
  step: 'step',
  status: 'status',
  note: 'note',
  error: 'error',
});

const removalKeys = defineStoredKeys<{ removedName: string }>({ removedName: 'removed' });

/** Serializes `connection` with the same keys as its stored file. */
export const serializeConnection = (connection: Connection): StoredObject =>
  serializeObject(storedConnectionSchema, connection);

export const serializeRemoval = (removedName: string): StoredObject => removalKeys.serialize({ removedName });

export const serializeConnectionReport = (report: ConnectionReport, t: Translate): StoredObject =>
  reportKeys.serialize({
    ...report,
    steps: report.steps.map((step) =>
      stepKeys.serialize({
        ...step,
        note: step.note && translateMessage(step.note, t),
        error: step.error && serializeError(step.error, t),
      }),
    ),
  });
