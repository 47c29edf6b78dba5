import type { Path } from '#shared/model/path.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import { CLOSE_OBJECT, forEachMember, OPEN_OBJECT, readString, skipWhitespace } from '#shared/values/json-scan.ts';

/** The object that is to receive a member, and the part of the member's path below that object. */
interface InsertionPoint {
  objectOffset: number;
  path: Path;
}

/** A key that contains dots represents several path segments, as it does on the server. */
function findInsertionPoint(
  document: Uint8Array,
  objectOffset: number,
  path: Path,
): InsertionPoint | 'present' | 'conflict' {
  const name = path.join('.');
  let result: ReturnType<typeof findInsertionPoint> = { objectOffset, path };
  forEachMember(document, objectOffset, (keyStart, keyEnd, valueStart) => {
    const key = readString(document, keyStart, keyEnd);
    if (key === name) result = 'present';
    if (result === 'present' || !name.startsWith(`${key}.`)) return;
    const remainder = name.slice(key.length + 1).split('.');
    result = document[valueStart] === OPEN_OBJECT ? findInsertionPoint(document, valueStart, remainder) : 'conflict';
  });
  return result;
}

/**
 * Returns the JSON object `document` with the JSON text `value` at `path`, and every other byte unchanged. An existing
 * member is preserved. Returns undefined if a parent of `path` is not an object, as in an array of objects.
 */
export function insertMember(document: Uint8Array, path: Path, value: string): Uint8Array | undefined {
  const point = findInsertionPoint(document, skipWhitespace(document, 0), path);
  if (point === 'present') return document;
  if (point === 'conflict') return undefined;
  const offset = point.objectOffset + 1;
  const member = point.path.reduceRight((inner, key) => `{${JSON.stringify(key)}:${inner}}`, value).slice(1, -1);
  const output = new ByteWriter(document.length + member.length + 1);
  output.writeBytes(document, 0, offset);
  output.writeText(document[skipWhitespace(document, offset)] === CLOSE_OBJECT ? member : `${member},`);
  output.writeBytes(document, offset);
  return output.getBytes();
}
