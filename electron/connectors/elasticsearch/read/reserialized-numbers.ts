import { type Column, VALUE } from '#shared/model/batch.ts';
import { getInnermostElementType, type LogicalType, type Member } from '#shared/model/logical-type.ts';
import type { Path } from '#shared/model/path.ts';
import { COLON, QUOTE, readString, skipWhitespace, skipString, skipValue } from '#shared/values/json-scan.ts';

/** The reserialization that a field tolerates from `_source` filtering: none, `-0` to `0`, or also `1.10` to `1.1`. */
const [TOLERATES_NONE, TOLERATES_ZEROS, TOLERATES_FRACTIONS] = [0, 1, 2];
const [MINUS, POINT, ZERO, NINE, EXPONENT] = [0x2d, 0x2e, 0x30, 0x39, 0x65];

const getLastSegment = (name: string) => name.slice(name.lastIndexOf('.') + 1);

function getStructMembers(type: LogicalType | undefined): Member[] {
  const element = type && getInnermostElementType(type);
  return element?.kind === 'struct' ? element.members : [];
}

function getTypeTolerance(type: LogicalType | undefined): number {
  const kind = type && getInnermostElementType(type).kind;
  return kind === 'float' ? TOLERATES_FRACTIONS : kind === 'integer' ? TOLERATES_ZEROS : TOLERATES_NONE;
}

/**
 * Returns the tolerances keyed by the last segment of each field name, so that the scan need not track paths. If
 * several fields share a segment, the lowest tolerance applies.
 */
function buildToleranceMap(declaredMembers: Member[], usedPaths: Path[]): Map<string, number> {
  const listMemberNames = (members: Member[]): string[] =>
    members.flatMap(({ name, type }) => [getLastSegment(name), ...listMemberNames(getStructMembers(type))]);
  const toleranceByName = new Map(listMemberNames(declaredMembers).map((name) => [name, TOLERATES_FRACTIONS]));
  for (const path of usedPaths) {
    const type = path.reduce<LogicalType | undefined>(
      (parent, segment) => getStructMembers(parent).find(({ name }) => name === segment)?.type,
      { kind: 'struct', members: declaredMembers },
    );
    const name = getLastSegment(path.at(-1)!);
    toleranceByName.set(name, Math.min(toleranceByName.get(name) ?? TOLERATES_FRACTIONS, getTypeTolerance(type)));
  }
  return toleranceByName;
}

function getRequiredTolerance(bytes: Uint8Array, start: number, end: number): number {
  for (let offset = start; offset < end; offset++)
    if (bytes[offset] === POINT || (bytes[offset]! | 0x20) === EXPONENT) return TOLERATES_FRACTIONS;
  return bytes[bytes[start] === MINUS ? start + 1 : start] === ZERO ? TOLERATES_ZEROS : TOLERATES_NONE;
}

/**
 * To filter a document the server parses and reserializes it, which turns an unquoted `1.10` in a keyword field into
 * `1.1`. Returns a function that checks whether `documents`, filtered or not, contain a number whose value
 * reserialization would change.
 */
export function compileReserializationCheck(
  declaredMembers: Member[],
  usedPaths: Path[],
): (documents: Column) => boolean {
  const toleranceByName = buildToleranceMap(declaredMembers, usedPaths);
  function hasAffectedNumber(bytes: Uint8Array, offset: number, end: number): boolean {
    for (let keyStart = 0, keyEnd = 0; offset < end;) {
      const start = offset;
      const byte = bytes[offset++]!;
      if (byte === QUOTE) {
        offset = skipString(bytes, start);
        if (bytes[skipWhitespace(bytes, offset)] !== COLON) continue;
        keyStart = start;
        keyEnd = offset;
      } else if (byte === MINUS || (byte >= ZERO && byte <= NINE)) {
        offset = skipValue(bytes, start, end);
        const requiredTolerance = getRequiredTolerance(bytes, start, offset);
        if (
          requiredTolerance > TOLERATES_NONE &&
          requiredTolerance >
            (toleranceByName.get(getLastSegment(readString(bytes, keyStart, keyEnd))) ?? TOLERATES_NONE)
        )
          return true;
      }
    }
    return false;
  }
  return ({ data, starts, ends, states }) =>
    states.some((state, row) => state === VALUE && hasAffectedNumber(data, starts[row]!, ends[row]!));
}
