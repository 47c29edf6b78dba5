import { getInnermostElementType, type LogicalType } from '#shared/model/logical-type.ts';
import { classifyConversion } from './classify-conversion.ts';
import type { FieldResolution } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';
import { parseRequestedType } from './resolve-type.ts';

/** Whether a conversion between the two types causes the loss `code` in every time zone. */
function causesLoss(code: string, from: LogicalType, to: LogicalType): boolean {
  const notes = classifyConversion(from, to, 'UTC', undefined);
  if (code !== 'judge.empty-text') return notes.some((note) => note.code === code);
  const [fromKind, toKind] = [getInnermostElementType(from).kind, getInnermostElementType(to).kind];
  const parsesValue = (fromKind === 'string' || fromKind === 'json') && toKind !== fromKind && toKind !== 'string';
  return parsesValue || notes.some(({ parsesText }) => parsesText);
}

/**
 * Whether the job's `type` for `resolution` causes the loss `code` by itself, regardless of the type that the target
 * declares.
 */
export function isRequestedByType(
  code: string,
  resolution: FieldResolution,
  from: LogicalType | undefined,
  context: MappingContext,
): boolean {
  const requestedType = from && parseRequestedType(resolution, from, context);
  return requestedType !== undefined && causesLoss(code, from!, requestedType);
}

/**
 * Whether the job requests the loss `code` for the column `resolution`. An allowed loss applies to the whole column, so
 * a member's `type` requests the loss only if every other member that incurs the loss also requests it.
 */
export function isLossRequested(
  code: string,
  resolution: FieldResolution,
  from: LogicalType,
  context: MappingContext,
): boolean {
  function listRequests(current: FieldResolution, type: LogicalType | undefined): boolean[] {
    if (isRequestedByType(code, current, type, context)) return [true];
    const members = current.children.filter(({ role }) => role === 'member');
    if (members.length > 0) return members.flatMap((member) => listRequests(member, member.row.sourceType));
    const { target } = current.row;
    return type && target && causesLoss(code, type, target.type) ? [false] : [];
  }
  const requests = listRequests(resolution, from);
  return requests.length > 0 && requests.every(Boolean);
}
