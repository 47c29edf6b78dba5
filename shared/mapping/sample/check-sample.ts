import { createEmptyColumn, getCellText, type RowProblem } from '#shared/model/batch.ts';
import type { Finding, Fix } from '#shared/model/finding.ts';
import type { Transform } from '#shared/model/job.ts';
import { formatPath } from '#shared/model/path.ts';
import type { Sample } from '#shared/model/sample.ts';
import { splitBatch } from '#shared/model/split-batch.ts';
import { enableShredCache } from '../convert/shred-cache.ts';
import { compileConverter, type ConvertedBatch } from '../converter.ts';
import { listRecordKeys, createKeyCollisionMessage } from '../implicit-key.ts';
import { isProblemInField, type MappedField, type Mapping } from '../mapping.ts';
import { JSON_FIX, SKIP_FIX } from '../resolve/field-resolution.ts';
import { checkIdLeaks } from './check-id-leaks.ts';
import { checkPartitionCount } from './count-partitions.ts';
import { formatCell } from './format-cell.ts';
import { previewTransforms } from './preview-transforms.ts';

/** The rows that are rejected for one field and one reason. `problem` and `key` belong to the first of these rows. */
interface RejectGroup {
  problem: RowProblem;
  key?: string;
  rowCount: number;
}

const TEXT_FIX: Fix = { label: { code: 'mapping.fix.text' }, field: { transforms: [{ cast: 'string' }] } };

/**
 * Returns a fix that avoids a loss that the job could accept. An existing target field's type and time zone cannot
 * change.
 */
function findLosslessFix({ code }: RowProblem['reason'], field: MappedField | undefined): Fix | undefined {
  if (!field?.target || field.target.exists) return undefined;
  if (code === 'value.ambiguous-join') return JSON_FIX;
  if (code === 'value.loses-precision' && field.decidedBy.by === 'default') return TEXT_FIX;
  if (code !== 'value.repeated-hour') return undefined;
  return { label: { code: 'mapping.fix.utc' }, setting: { path: ['timezone'], value: 'UTC' } };
}

const isParseDate = (transform: Transform) => typeof transform === 'object' && 'parseDate' in transform;

/**
 * Returns a fix that parses the field with `format`, or else with the only pattern that fits the sample. The field's
 * other transforms are preserved.
 */
function findDatePatternFix(field: MappedField, mapping: Mapping, sample: Sample, format?: string): Fix | undefined {
  const transforms = mapping.columnPlans.fields[field.columnIndex ?? -1]?.transforms;
  // A problem names only its source field, so the copy of the field that has the problem is unknown.
  if (!transforms || mapping.fields.some((other) => other !== field && other.from === field.from)) return undefined;
  const oldIndex = transforms.findIndex(isParseDate);
  const withPattern = (parseDate: string) =>
    transforms.toSpliced(Math.max(oldIndex, 0), oldIndex < 0 ? 0 : 1, { parseDate });
  const patterns =
    format === undefined
      ? previewTransforms(mapping, sample, field, withPattern('iso8601'))[Math.max(oldIndex, 0)]!.datePatterns!
      : [format];
  const oldTransform = transforms[oldIndex] as Extract<Transform, { parseDate: unknown }> | undefined;
  if (patterns.length !== 1 || [oldTransform?.parseDate].flat().includes(patterns[0])) return undefined;
  const label = { code: 'mapping.fix.parse', params: { format: patterns[0]! } } as const;
  return { label, field: { transforms: withPattern(patterns[0]!) } };
}

function findFix(
  { reason }: RowProblem,
  field: MappedField | undefined,
  mapping: Mapping,
  sample: Sample,
): Fix | undefined {
  if (reason.params?.loss !== undefined) return findLosslessFix(reason, field);
  if (reason.code === 'value.unknown-field')
    return { label: { code: 'mapping.fix.other-fields' }, setting: { path: ['otherFields'], value: 'skip' } };
  // No type can store an unpaired surrogate.
  if (!field || /^value\.(missing|empty)-(key|input)$/.test(reason.code) || reason.code === 'value.half-character')
    return undefined;
  if (reason.code === 'value.doubtful-millis')
    return findDatePatternFix(field, mapping, sample, String(reason.params!.format));
  const dateFix = reason.code === 'value.not-time' ? findDatePatternFix(field, mapping, sample) : undefined;
  if (dateFix) return dateFix;
  // A type or shape does not affect a value that a transform rejects.
  const hasTransforms = field.findings.some(({ message }) => message.code === 'judge.transformed');
  if (hasTransforms && /^(transform\.|value\.(not-time|unknown-format|lookup-miss|regex-))/.test(reason.code))
    return undefined;
  if (field.target?.exists)
    return field.shapes.includes('join') ? { label: { code: 'mapping.fix.join' }, field: { shape: 'join' } } : SKIP_FIX;
  if (field.shapes.includes('json') && field.shape !== 'json' && field.entryIndex === undefined) return JSON_FIX;
  if (reason.code === 'value.not-whole' && field.entryIndex === undefined)
    return { label: { code: 'mapping.fix.fractions' }, field: { transforms: [{ cast: 'double' }] } };
  const isAutomatic = field.decidedBy.by !== 'entry' && field.decidedBy.by !== 'rule';
  return isAutomatic ? TEXT_FIX : { label: { code: 'mapping.fix.own-type' }, field: { type: undefined } };
}

function groupRejects(batches: ConvertedBatch[]): RejectGroup[] {
  const groups = new Map<string, RejectGroup>();
  for (const { problems, ids } of batches) {
    const lastRows = new Map<RejectGroup, number>();
    for (const problem of problems) {
      const { row, field, reason } = problem;
      const createGroup = () => ({ problem, key: formatCell(ids, row) || undefined, rowCount: 0 });
      const group = groups.getOrInsertComputed(`${field} ${reason.code}`, createGroup);
      if (lastRows.get(group) !== row) group.rowCount++;
      lastRows.set(group, row);
    }
  }
  return [...groups.values()];
}

function createRejectsFinding(
  { problem, key, rowCount }: RejectGroup,
  mapping: Mapping,
  sample: Sample,
  sampledRowCount: number,
): Finding {
  // No conversion can fix a value that the reader could not decode.
  const isReaderProblem = sample.batches.some(({ problems }) =>
    problems?.some(({ reason }) => reason === problem.reason),
  );
  const field = mapping.fields.findLast((candidate) => candidate.target && isProblemInField(candidate, problem));
  return {
    severity: 'warning',
    message: { code: 'mapping.sample-rejects', params: { count: rowCount, sampled: sampledRowCount } },
    cause: problem.reason,
    field: field?.from ?? problem.field,
    example: { value: String(problem.reason.params?.value ?? ''), key },
    fix: isReaderProblem ? field && SKIP_FIX : findFix(problem, field, mapping, sample),
  };
}

function checkDuplicateKeys(
  batches: ConvertedBatch[],
  { columnPlans, writeSchema }: Mapping,
  sampledRowCount: number,
): Finding[] {
  if (!columnPlans.key[0]?.required) return [];
  const seenKeys = new Set<unknown>();
  const duplicateKeys: string[] = [];
  for (const { rows, ids } of batches) {
    for (const row of rows) {
      const key = getCellText(ids!, row);
      if (seenKeys.has(key)) duplicateKeys.push(formatCell(ids, row)!);
      seenKeys.add(key);
    }
  }
  if (duplicateKeys[0] === undefined) return [];
  const message = {
    code: 'mapping.repeated-keys',
    params: { count: duplicateKeys.length, sampled: sampledRowCount },
  } as const;
  return [{ severity: 'warning', message, field: writeSchema.key[0]!.from, example: { value: duplicateKeys[0] } }];
}

function checkImplicitKeyCollisions(batches: ConvertedBatch[], mapping: Mapping): Finding[] {
  const seenKeys = new Set<string>();
  const collidingKey = batches
    .flatMap((batch) => listRecordKeys(mapping, batch))
    .find((recordKey) => seenKeys.has(recordKey) || !seenKeys.add(recordKey));
  if (collidingKey === undefined) return [];
  const { names, distinguishingNames } = mapping.implicitKey!;
  const value = [...distinguishingNames, ...names];
  const label = { code: 'mapping.fix.key', params: { name: value.join(', ') } } as const;
  const fix = distinguishingNames.length > 0 ? { label, setting: { path: ['key'], value } } : undefined;
  return [{ severity: 'blocked', message: createKeyCollisionMessage(mapping, collidingKey), fix }];
}

/** Retains only the metadata and partition columns, because all columns of a wide sample need too much memory. */
function convertSample(mapping: Mapping, sample: Sample, partitionColumns: string[]): ConvertedBatch[] {
  const { fields } = mapping.writeSchema;
  const convertBatch = compileConverter(mapping);
  const partitionNames = partitionColumns.map((name) => name.toLowerCase());
  const isRetained = fields.map(({ metadata, path }) => metadata || partitionNames.includes(formatPath(path)));
  const parts = sample.batches.values().flatMap((batch) => splitBatch(batch, fields.length));
  return Array.from(parts, (part) => {
    const batch = convertBatch(part);
    const absentColumn = createEmptyColumn(batch.rowCount, 'text');
    return { ...batch, columns: batch.columns.map((column, index) => (isRetained[index] ? column : absentColumn)) };
  });
}

/** Returns the rows of `sample` in batches whose JSON is parsed only once by repeated calls of `checkSample`. */
export function createCachedSample(sample: Sample, fieldCount: number): Sample {
  const batches = sample.batches.flatMap((batch) => [...splitBatch(batch, fieldCount)]);
  batches.forEach(enableShredCache);
  return { ...sample, batches };
}

/**
 * Returns the findings for `sample`: id leaks, the rows that would be rejected, grouped by field and reason, and
 * duplicate keys, and the number of distinct values of `partitionColumns`.
 */
export function checkSample(mapping: Mapping, sample: Sample, partitionColumns: string[] = []): Finding[] {
  const batches = convertSample(mapping, sample, partitionColumns);
  const sampledRowCount = batches.reduce((rowCount, { rowCount: size }) => rowCount + size, 0);
  // `checkIdLeaks` reports `value.clear-id` as a blocker, and a source reads its sample without the `accept` list.
  const isReportable = ({ code, params }: RowProblem['reason']) =>
    code !== 'value.clear-id' && !mapping.writeSchema.acceptedLosses?.some((loss) => loss === params?.loss);
  const rejectGroups = groupRejects(batches).filter(({ problem }) => isReportable(problem.reason));
  return [
    ...checkIdLeaks(mapping, sample),
    ...rejectGroups.map((group) => createRejectsFinding(group, mapping, sample, sampledRowCount)),
    ...checkPartitionCount(batches, mapping, partitionColumns),
    ...(mapping.implicitKey
      ? checkImplicitKeyCollisions(batches, mapping)
      : checkDuplicateKeys(batches, mapping, sampledRowCount)),
  ];
}
