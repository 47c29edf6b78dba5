import type { Message } from '#shared/i18n/message.ts';
import type { Transform } from '#shared/model/job.ts';
import { getInnermostElementType, type LogicalType, TEXT } from '#shared/model/logical-type.ts';
import { checkRegex } from '#shared/values/regex.ts';
import { checkTimeFormat, includesOffset } from '#shared/values/time-format.ts';
import { getTypeAfterTransform } from '../convert/transforms.ts';
import { findHashTransform } from '../hashing.ts';
import type { ConversionNote } from './classify-conversion.ts';
import { escalateVerdict, type FieldResolution, reportFinding } from './field-resolution.ts';

/** `Y` is the week-based year, which differs from the calendar year for some days around 1 January. */
function checkWeekYear(format: string): Message | undefined {
  const letters = format.replace(/'[^']*'/g, '');
  return letters.includes('Y') && !letters.includes('w')
    ? { code: 'transform.week-year', params: { format } }
    : undefined;
}

/** Returns the reason that the arguments of `transform` are invalid, or undefined if they are valid. */
export function checkTransform(transform: Transform): Message | undefined {
  if (typeof transform === 'string') return undefined;
  if ('extract' in transform) return checkRegex(transform.extract);
  if ('replace' in transform) return checkRegex(transform.replace[0]!);
  if ('formatDate' in transform) return checkTimeFormat(transform.formatDate) ?? checkWeekYear(transform.formatDate);
  return 'parseDate' in transform ? [transform.parseDate].flat().map(checkTimeFormat).find(Boolean) : undefined;
}

function formatsInTimeZone(type: LogicalType, transform: Transform): boolean {
  if (typeof transform === 'string' || !('formatDate' in transform)) return false;
  const { kind } = getInnermostElementType(type);
  return kind !== 'date' && kind !== (includesOffset(transform.formatDate) ? 'instant' : 'timestamp');
}

export function classifyTransforms({ row, options }: FieldResolution, zone: string): ConversionNote[] {
  const { transforms = [] } = options;
  const notes: ConversionNote[] = [];
  let type = row.sourceType ?? TEXT;
  for (const transform of transforms) {
    const problem = checkTransform(transform);
    if (problem) notes.push({ verdict: 'blocked', ...problem });
    else if (formatsInTimeZone(type, transform))
      notes.push({ verdict: 'converted', code: 'transform.date-zone', params: { zone } });
    type = getTypeAfterTransform(type, transform);
  }
  const hash = findHashTransform(transforms);
  if (transforms.some((transform) => transform !== hash) && row.sourceType)
    notes.push({ verdict: 'converted', code: 'judge.transformed' });
  if (hash) notes.push({ verdict: 'converted', code: 'judge.hashed', params: { algorithm: hash.hash } });
  return notes;
}

/** These transforms also produce a value for an absent member, or read other fields. */
export const needsOwnColumn = (transform: Transform): boolean =>
  typeof transform === 'object' && ('default' in transform || 'constant' in transform || 'concat' in transform);

/** Returns the members, at any depth of an unflattened object, whose transforms the object's column can apply. */
export const listTransformedMembers = ({ children }: FieldResolution): FieldResolution[] =>
  children.flatMap((child) => {
    const { transforms = [] } = child.options;
    if (child.role !== 'member') return [];
    if (child.node!.children.length > 0) return listTransformedMembers(child);
    return transforms.length > 0 && !transforms.some(needsOwnColumn) ? [child] : [];
  });

/** Reports the transforms of each member of an unflattened object, and blocks those that its column does not apply. */
export function checkMemberTransforms(resolutions: FieldResolution[], zone: string): void {
  const appliedMembers = new Set(
    resolutions.filter(({ columnPlan }) => columnPlan?.memberTransforms).flatMap(listTransformedMembers),
  );
  for (const resolution of resolutions) {
    if (resolution.role !== 'member' || !resolution.options.transforms?.length) continue;
    const notes: ConversionNote[] = appliedMembers.has(resolution)
      ? classifyTransforms(resolution, zone)
      : [{ verdict: 'blocked', code: 'mapping.transform-in-struct' }];
    for (const { verdict, code, params } of notes) {
      reportFinding(resolution, verdict === 'blocked' ? verdict : 'note', code, params);
      escalateVerdict(resolution.row, verdict);
    }
  }
}
