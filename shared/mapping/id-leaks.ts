import { type Column, type RowProblem, type SourceBatch, VALUE } from '../model/batch.ts';
import { isNested } from '../model/logical-type.ts';
import { formatPath, type Path, toPathKey } from '../model/path.ts';
import { decodeText } from '../values/bytes.ts';
import { compileScalarScanner } from '../values/json-scalars.ts';
import { type ComparedField, type IdComparison, listIdComparisons } from './compared-fields.ts';
import { compileExtractor, createNoopRejecter } from './convert/extract.ts';
import type { Mapping, SourceValue } from './mapping.ts';

export const ID_LEAK = 'mapping.clear-id';
/**
 * A value shorter than `MIN_DISTINCTIVE_LENGTH` can be a substring of an id by coincidence, and a shorter number can
 * equal an id.
 */
const MIN_DISTINCTIVE_LENGTH = 6;
/**
 * The minimum number of rows with a possibly coincidental match. These rows must also be a majority of the rows with a
 * value.
 */
const MIN_AMBIGUOUS_ROW_COUNT = { hashed: 1, skipped: 3 };
const ALPHANUMERIC = /[\p{L}\p{N}]/u;

type Protection = keyof typeof MIN_AMBIGUOUS_ROW_COUNT;

/** The id at `idPath` exposes the field at `fieldPath` in `rows`, which are indices of source rows. */
export interface IdLeak {
  idPath: Path;
  fieldPath: Path;
  protection: Protection;
  rows: number[];
}

/** The scalars of one field in each row. A row without scalars is a hole. */
type TextsByRow = (string[] | undefined)[];

/** Compiles a function that returns the non-empty scalars of `fields`, which all belong to `root`, in lower case. */
function compileTextReader(root: SourceValue, fields: ComparedField[]) {
  const scanScalars = compileScalarScanner(fields.map(({ path }) => formatPath(path.slice(1))));
  return (columns: Column[]): [ComparedField, TextsByRow][] => {
    const textsByField = fields.map((): TextsByRow => []);
    let sourceRow = 0;
    function addText(fieldIndex: number, text: string): void {
      if (text) (textsByField[fieldIndex]![sourceRow] ??= []).push(text.toLowerCase());
    }
    for (const { form, data, starts, ends, states } of columns) {
      for (let row = 0; row < states.length; row++, sourceRow++) {
        if (states[row] !== VALUE) continue;
        if (form === 'json' || isNested(root.type)) scanScalars(data, starts[row]!, ends[row]!, addText);
        else fields.forEach((_, fieldIndex) => addText(fieldIndex, decodeText(data, starts[row], ends[row])));
      }
    }
    return fields.map((field, fieldIndex) => [field, textsByField[fieldIndex]!]);
  };
}

/** Whether `idText` contains `text` with no letter or digit directly before or after it. */
function containsToken(idText: string, text: string): boolean {
  for (let index = idText.indexOf(text); index >= 0; index = idText.indexOf(text, index + 1)) {
    if (!ALPHANUMERIC.test(idText.charAt(index - 1) + idText.charAt(index + text.length))) return true;
  }
  return false;
}

function classifyMatch(idText: string, text: string, protection: Protection, isKey: boolean) {
  if (!idText.includes(text)) return undefined;
  const isDistinctive = text.length >= MIN_DISTINCTIVE_LENGTH;
  if (idText === text) return isDistinctive || /\D/.test(text) ? 'certain' : 'ambiguous';
  // An index name such as filebeat-8.7.0 contains the values of fields that jobs commonly skip.
  if (protection === 'skipped') return isKey && isDistinctive && containsToken(idText, text) ? 'certain' : undefined;
  if (isDistinctive) return 'certain';
  return containsToken(idText, text) ? 'ambiguous' : undefined;
}

function findLeakingRows(idRows: TextsByRow, fieldRows: TextsByRow, protection: Protection, isKey: boolean) {
  const rowsByMatch = { certain: new Set<number>(), ambiguous: new Set<number>() };
  let filledCount = 0;
  fieldRows.forEach((texts = [], row) => {
    if (texts.length > 0) filledCount++;
    for (const text of texts) {
      for (const idText of idRows[row] ?? []) {
        const match = classifyMatch(idText, text, protection, isKey);
        if (match) rowsByMatch[match].add(row);
      }
    }
  });
  const matchingRows = rowsByMatch.certain.union(rowsByMatch.ambiguous);
  const isSystematic = matchingRows.size >= MIN_AMBIGUOUS_ROW_COUNT[protection] && matchingRows.size * 2 > filledCount;
  return [...(isSystematic ? matchingRows : rowsByMatch.certain)];
}

/** Compiles a function that finds the leaks in `batches`, whose rows it numbers consecutively. */
export function compileIdLeakFinder(
  { source, readRequest, writeSchema }: Mapping,
  comparisons: IdComparison[],
): (batches: SourceBatch[]) => IdLeak[] {
  const fields = comparisons.flatMap(({ id, hashedFields, skippedFields }) => [id, ...hashedFields, ...skippedFields]);
  const fieldsByRoot = Map.groupBy(new Set(fields), ({ root }) => root);
  const readers = [...fieldsByRoot].map(([root, rootFields]) => ({
    root,
    readTexts: compileTextReader(root, rootFields),
  }));
  const extractValues = compileExtractor(
    { source, readRequest: { ...readRequest, skipped: [], includesUnknownFields: false } },
    [...fieldsByRoot.keys()],
    writeSchema.timezone,
  );

  return (batches) => {
    // The converter reports the values that fail to convert.
    const extracted = batches.map((batch) => extractValues(batch, createNoopRejecter, createNoopRejecter));
    const textsByField = new Map(
      readers.flatMap(({ root, readTexts }) => readTexts(extracted.map(({ columns }) => columns.get(root)!))),
    );

    return comparisons.flatMap(({ id, isKey, hashedFields, skippedFields }) => {
      const findLeak = (field: ComparedField, protection: Protection): IdLeak[] => {
        const rows = findLeakingRows(textsByField.get(id)!, textsByField.get(field)!, protection, isKey);
        return rows.length > 0 ? [{ idPath: id.path, fieldPath: field.path, protection, rows }] : [];
      };
      return [
        ...hashedFields.flatMap((field) => findLeak(field, 'hashed')),
        ...skippedFields.flatMap((field) => findLeak(field, 'skipped')),
      ];
    });
  };
}

const listEnforcedComparisons = (mapping: Mapping): IdComparison[] =>
  mapping.writeSchema.acceptedLosses?.includes(ID_LEAK) ? [] : listIdComparisons(mapping);

/** Compiles a check that rejects each source row whose cleartext id exposes a skipped or hashed value. */
export function compileIdLeakCheck(mapping: Mapping): ((batch: SourceBatch) => RowProblem[]) | undefined {
  const comparisons = listEnforcedComparisons(mapping);
  if (comparisons.length === 0) return undefined;
  const findLeaks = compileIdLeakFinder(mapping, comparisons);
  return (batch) =>
    findLeaks([batch]).flatMap(({ idPath, fieldPath, rows }) => {
      const reason = { code: 'value.clear-id', params: { name: formatPath(fieldPath), loss: ID_LEAK } } as const;
      return rows.map((row) => ({ row, field: formatPath(idPath), reason }));
    });
}

/** Returns the skipped fields that are read only for `compileIdLeakCheck`. */
export function listCheckOnlyPaths(mapping: Mapping): Path[] {
  const usedKeys = new Set(mapping.readRequest.fields.map(toPathKey));
  const fields = new Set(listEnforcedComparisons(mapping).flatMap(({ skippedFields }) => skippedFields));
  return [...fields].map(({ path }) => path).filter((path) => !usedKeys.has(toPathKey(path)));
}

/** Returns the read request of `mapping` with the fields of `listCheckOnlyPaths` requested instead of skipped. */
export function buildSourceRequest(mapping: Mapping): Mapping['readRequest'] {
  const { readRequest } = mapping;
  const paths = listCheckOnlyPaths(mapping);
  const keys = new Set(paths.map(toPathKey));
  const skipped = readRequest.skipped.filter((path) => !keys.has(toPathKey(path)));
  return { ...readRequest, fields: [...readRequest.fields, ...paths], skipped };
}
