import { HIT_FIELD } from '#shared/connectors/elasticsearch/field-types.ts';
import {
  ABSENT,
  getCellText,
  type Column,
  createColumn,
  type RowProblem,
  type SourceBatch,
  VALUE,
} from '#shared/model/batch.ts';
import { getPublicName } from '../staging-name.ts';
import { completeDocuments } from './complete-documents.ts';
import type { ExternalField } from './external-fields.ts';
import { createHitColumn } from './hit-field.ts';
import type { Hits } from './scan-hits.ts';

interface BatchOptions {
  /** False if the search requested no `_source`. */
  hasSource: boolean;
  externalFields: ExternalField[];
  /** True if any index was created by a `replace`, so that its physical name changes with each run. */
  hasReplacedIndex: boolean;
  hasHitField?: boolean;
  acceptedLosses?: string[];
}

function toPublicNames(indexNames: Column, rowCount: number): Column {
  const getRowIndexName = (row: number) => getPublicName(JSON.parse(getCellText(indexNames, row)!) as string);
  return createColumn(
    Array.from({ length: rowCount }, (_, row) => JSON.stringify(getRowIndexName(row))),
    'json',
  );
}

export function createSourceBatch(hits: Hits, options: BatchOptions): SourceBatch {
  const { hitCount } = hits;
  const columns = new Map(hits.columns);
  columns.delete('fields');
  // Elasticsearch 8 removed mapping types, so a missing `_type` is reported as `_doc`.
  if (columns.get('_type')?.states[0] === ABSENT)
    columns.set('_type', createColumn(Array<string>(hitCount).fill('_doc')));
  const indexNames = columns.get('_index');
  if (indexNames && options.hasReplacedIndex) columns.set('_index', toPublicNames(indexNames, hitCount));
  if (options.hasHitField) columns.set(HIT_FIELD, createHitColumn(columns, hitCount));
  if (!options.hasSource)
    return {
      rowCount: hitCount,
      columns: columns.set('_source', createColumn(Array<string>(hitCount).fill('{}'), 'json')),
    };

  const { states } = columns.get('_source')!;
  const rowsWithoutSource = states.includes(ABSENT) ? [...states.keys()].filter((row) => states[row] !== VALUE) : [];
  const problems = rowsWithoutSource.map((row): RowProblem => ({
    row,
    reason: { code: 'es.read.documentWithoutSource' },
  }));
  if (options.externalFields.length === 0) return { rowCount: hitCount, columns, problems };
  const completion = completeDocuments(hits, options.externalFields, options.acceptedLosses);
  return {
    rowCount: hitCount,
    columns: columns.set('_source', completion.documents),
    problems: problems.concat(completion.problems),
  };
}
