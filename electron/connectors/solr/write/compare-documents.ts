import { getInnermostElementType, type LogicalType } from '#shared/model/logical-type.ts';
import { type FieldValue, formatFieldValue, getFieldValues, type SolrDocument } from '../documents.ts';
import { isInternalFieldName } from '../schema.ts';
import { isFieldPopulatedBySolr } from './field-checks.ts';
import type { ExistingCollection } from './inspect-target.ts';
import { isTypeSentAsText, mayAlterField } from './update-chain.ts';

/** Returns a text that is equal for a sent `value` and for Solr's formatting of it. */
function normalizeValue(value: FieldValue, type: LogicalType): string {
  const text = formatFieldValue(value);
  if (type.kind === 'float') return String(type.bits === 32 ? Math.fround(Number(text)) : Number(text));
  return type.kind === 'instant' ? String(Date.parse(text)) : text;
}

/** Returns whether `stored` can be the result of adding `sent`. Fields that Solr may fill or change are ignored. */
export function matchesSentDocument(
  { schema, chain }: ExistingCollection,
  sent: SolrDocument,
  stored: SolrDocument,
): boolean {
  const sentNames = new Set(Object.keys(sent));
  const runsChain = chain.kind === 'custom' || chain.kind === 'unreadable';
  return [...sentNames, ...(runsChain ? [] : Object.keys(stored))].every((name) => {
    if (isInternalFieldName(name) || !schema.returnsValues(name) || isFieldPopulatedBySolr(schema, name, sentNames))
      return true;
    const type = schema.getLogicalType(schema.findField(name)!);
    if (mayAlterField(chain, { path: [name], type })) return true;
    // A rollback must also recognize a document whose text was changed by a chain that the account cannot read.
    if (chain.kind === 'unreadable' && isTypeSentAsText(type)) return true;
    // Doc values have no order or duplicates, and an update chain may remove empty strings.
    const [sentValues, storedValues] = [sent, stored].map(
      (document) =>
        new Set([
          '',
          ...getFieldValues(document, name).map((value) => normalizeValue(value, getInnermostElementType(type))),
        ]),
    );
    return sentValues!.symmetricDifference(storedValues!).size === 0;
  });
}
