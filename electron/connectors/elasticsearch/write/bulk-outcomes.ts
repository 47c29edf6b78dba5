import type { RowProblem } from '#shared/model/batch.ts';
import type { WriteMode } from '#shared/model/job.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WriteResult } from '#electron/connectors/api/connector.ts';
import { formatErrorReason } from '../client/response-error.ts';
import { type BulkItem, checkItemRetryable } from './bulk-request.ts';
import type { Destination } from './destination-manager.ts';

/** The result of writing one row. */
export type RowOutcome = 'created' | 'overwritten' | 'deleted' | 'skipped' | 'deferred' | RowProblem;

const FIELD_IN_ERROR =
  /(?:field|mapping for|mapper(?: for)?|parse|introduction of|timestamp field) \[([^\]]+)\]|field="([^"]+)"/g;
const MAX_DETAIL_CHARACTERS = 1000;
const MAX_REASON_CHARACTERS = 300;

export const isMergingMode = (mode: WriteMode): boolean => mode === 'update' || mode === 'upsert';

/** Returns the source field that an item's error refers to, if `reason` names a target field. */
function findFailedField({ fields }: WriteSchema, reason: string): string | undefined {
  for (const [, bracketed, quoted] of reason.matchAll(FIELD_IN_ERROR)) {
    const name = `${bracketed ?? quoted}.`;
    const field = fields.find(({ path }) => name.startsWith(`${formatPath(path)}.`));
    if (field) return field.from;
  }
  return fields.find(({ metadata, path }) => metadata && path[0] === '_source')?.from;
}

/**
 * Returns a function that classifies the bulk item of a row. The returned function throws on an error of the whole
 * index.
 */
export function createItemClassifier(mode: WriteMode, writeSchema: WriteSchema, { index, hasPipeline }: Destination) {
  return (item: BulkItem, row: number): RowOutcome => {
    const { status, error = {} } = item;
    if (item.failure_store === 'used') return { row, reason: { code: 'es.row.failureStore' } };
    if (status < 300) {
      if (hasPipeline && item.result === 'noop') return 'skipped';
      if (mode === 'delete') return 'deleted';
      return status === 200 ? 'overwritten' : 'created';
    }
    if (checkItemRetryable(item, index) || (status === 409 && isMergingMode(mode))) return 'deferred';
    if (status === 404 && (mode === 'delete' || error.type === 'document_missing_exception')) return 'skipped';
    // A generated id can only conflict with the same row, from a request whose reply was lost.
    if (status === 409) return writeSchema.key.length > 0 ? 'skipped' : 'created';
    const detail = formatErrorReason(error);
    return {
      row,
      field: findFailedField(writeSchema, detail),
      reason: { code: 'es.row.refused', params: { type: error.type ?? '' } },
      detail: detail.slice(0, MAX_DETAIL_CHARACTERS),
    };
  };
}

/** `item` is the bulk item that `outcome` was derived from, if there is one. */
export function recordOutcome(result: WriteResult, row: number, outcome: RowOutcome, item?: BulkItem): void {
  if (outcome === 'deferred' && item && item.status >= 500 && !result.deferralCause) {
    const reason = formatErrorReason(item.error ?? {}).slice(0, MAX_REASON_CHARACTERS) || `HTTP ${item.status}`;
    result.deferralCause = { code: 'es.write.unavailable', params: { reason } };
  }
  if (typeof outcome === 'object') result.rejected.push(outcome);
  else if (outcome === 'skipped' || outcome === 'deferred') result[outcome].push(row);
  else if (outcome === 'overwritten') result.overwritten!++;
}
