import { getInnermostElementType } from '#shared/model/logical-type.ts';
import { type FieldValue, formatFieldValue, getFieldValues, type SolrDocument } from './documents.ts';
import { type CopySource, isInternalFieldName, isRetrievableField, type Schema } from './schema.ts';

/**
 * A `copyField` target whose values Solr returns. In addition to the copies, a document may contain values that were
 * sent directly to that field.
 */
export interface CopyTarget {
  name: string;
  sources: CopySource[];
  /** True for a stored field. False for a field with only doc values, which drop duplicates. */
  isStored: boolean;
  /** True if the target and its sources are text fields, so Solr does not reformat a copy. */
  isVerbatim?: boolean;
}

/** Returns the retrievable `copyField` targets among `names`, which must list every field in use. */
export function listCopyTargets(schema: Schema, names: Set<string>): CopyTarget[] {
  return [...names].flatMap((name) => {
    const field = schema.findField(name);
    if (!field || isInternalFieldName(name) || !isRetrievableField(field) || schema.isApproximate(field)) return [];
    const sources = schema.listCopySources(name, names);
    const isVerbatim = [name, ...sources.map((source) => source.name)].every((fieldName) => {
      const declared = schema.findField(fieldName);
      return declared !== undefined && getInnermostElementType(schema.getLogicalType(declared)).kind === 'string';
    });
    return sources.length > 0 ? [{ name, sources, isStored: Boolean(field.stored), isVerbatim }] : [];
  });
}

/** Returns whether `target` is the `_str` copy that the schemaless chain declares for a text field. */
export const isSchemalessStringCopy = (schema: Schema, { name, isStored, sources }: CopyTarget): boolean =>
  !isStored &&
  !schema.findField(name)!.useDocValuesAsStored &&
  sources.every((source) => name === `${source.name}_str`);

/** Returns the names of the fields that `findDirectValues` reads. */
export const listCopyFieldNames = (targets: CopyTarget[]): string[] =>
  targets.flatMap(({ name, sources }) => [name, ...sources.map((source) => source.name)]);

function isSameNumber(left: string, right: string): boolean {
  const areIntegers = [left, right].every((text) => /^-?\d+$/.test(text));
  return areIntegers ? BigInt(left) === BigInt(right) : Number(left) === Number(right);
}

/** Returns the index of the copy of `original` in `values`, or -1. */
function findCopyIndex(values: FieldValue[], original: FieldValue, maxChars: number | undefined, isExactText: boolean) {
  const text = typeof original === 'string' && maxChars ? original.slice(0, maxChars) : formatFieldValue(original);
  const exactIndex = values.findIndex((value) => formatFieldValue(value) === text);
  if (exactIndex >= 0) return exactIndex;
  // Solr reformats a number that is copied to or from a numeric field.
  return values.findIndex((value) => {
    const isNumeric = typeof value === 'object' || (typeof original === 'object' && !isExactText);
    return isNumeric && isSameNumber(formatFieldValue(value), text);
  });
}

/**
 * Returns the values of `target` in `document` that are not copies. `isCertain` is false if a source value has no
 * matching copy, in which case one of `values` may be that copy in another format. With `isExactText`, a text value is
 * a copy of a number only if their serialized forms are identical.
 */
export function findDirectValues(document: SolrDocument, target: CopyTarget, { isExactText = false } = {}) {
  const values = getFieldValues(document, target.name);
  let isCertain = true;
  for (const { name, maxChars, isRetrievable } of target.sources) {
    if (!isRetrievable) isCertain = false;
    for (const original of getFieldValues(document, name)) {
      const index = findCopyIndex(values, original, maxChars, isExactText);
      if (index >= 0) values.splice(index, 1);
      else if (!target.isVerbatim) isCertain = false;
    }
  }
  return { values, isCertain: isCertain || values.length === 0 };
}
