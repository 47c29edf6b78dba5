import { escapeParameters } from '#shared/job/parameters.ts';
import { isLeafField } from '#shared/mapping/count-fields.ts';
import type { MappedField, MappedRows } from '#shared/mapping/mapping.ts';
import type { Rule } from '#shared/model/job.ts';
import { formatTypeName } from '#shared/model/logical-type.ts';
import type { Editor } from '#renderer/state/mapping/editor-context.ts';

export const listRuleFields = (mapping: MappedRows, ruleIndex: number): MappedField[] =>
  mapping.fields.filter(({ ruleIndices }) => ruleIndices.includes(ruleIndex));

/** Returns the fields that `rule` would match at `ruleIndex` in the job's rules. By default the rule is appended. */
export function previewRuleMatches(
  { job, remapWithSettings }: Editor,
  rule: Rule,
  ruleIndex = job.rules?.length ?? 0,
): MappedField[] {
  return listRuleFields(remapWithSettings({ rules: (job.rules ?? []).toSpliced(ruleIndex, 1, rule) }), ruleIndex);
}

function getCommonPrefix(texts: string[]): string {
  return texts.reduce((prefix, text) => {
    let length = 0;
    while (length < prefix.length && prefix[length] === text[length]) length++;
    return prefix.slice(0, length);
  });
}

/**
 * Returns a rule selector for `fields`: a pattern if a pattern matches exactly these fields, and otherwise the list of
 * their names.
 */
export function inferRuleMatch(editor: Editor, fields: MappedField[], search: string): Pick<Rule, 'match' | 'ofType'> {
  const names = fields.map(({ from }) => from);
  const serializeLeafIds = (mappedFields: MappedField[]) =>
    mappedFields
      .filter(isLeafField)
      .map(({ id }) => id)
      .sort()
      .join('\n');
  const searchTerms = search.split(/\s+/).filter((term) => term && !/^(is|type|rule):|^fill[<>=:]/.test(term));
  const [type, otherType] = new Set(fields.map(({ sourceType }) => sourceType && formatTypeName(sourceType)));
  const prefix = getCommonPrefix(names);
  const patterns = new Set([
    ...searchTerms.filter((term) => term.includes('*')),
    `${prefix.replace(/[^._]*$/, '')}*`,
    ...searchTerms.map((term) => `*${term}*`),
    `${prefix}*`,
  ]);
  const candidates = [...patterns].flatMap((match) => [
    { match },
    ...(type && !otherType ? [{ match, ofType: type }] : []),
  ]);
  const expectedIds = serializeLeafIds(fields);
  return (
    (expectedIds && candidates.find((rule) => serializeLeafIds(previewRuleMatches(editor, rule)) === expectedIds)) || {
      match: names.map(escapeParameters),
    }
  );
}
