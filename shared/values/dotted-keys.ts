import { decodeText, encodeText } from './bytes.ts';
import { InvalidValueError } from './cast.ts';
import { forEachMember, readString } from './json-scan.ts';

// A search server treats `{"a.b":1}` as `{"a":{"b":1}}`, and one document may use both forms.

/** Returns `"name":value`, where `value` is JSON text. */
export const formatJsonMember = (name: string, value: string): string => `${JSON.stringify(name)}:${value}`;

/** Returns the JSON `object` with `members` appended. A null or undefined `object` is treated as empty. */
export function appendJsonMembers(object: string | null | undefined, members: string[]): string {
  if (object && object !== 'null' && !object.startsWith('{')) throw new InvalidValueError('value.given-twice');
  const existingMembers = object?.startsWith('{') ? object.slice(1, -1).trim() : '';
  return `{${(existingMembers ? [existingMembers, ...members] : members).join(',')}}`;
}

/**
 * Returns the JSON object at `offset`, with each dotted key nested under the parent that `findParentName` returns for
 * it.
 */
export function groupDottedKeys(
  bytes: Uint8Array,
  offset: number,
  findParentName: (key: string) => string | undefined,
): Uint8Array {
  const topLevelMembers = new Map<string, string>();
  const groups = new Map<string, string[]>();
  forEachMember(bytes, offset, (keyStart, keyEnd, start, end) => {
    const key = readString(bytes, keyStart, keyEnd);
    const value = decodeText(bytes, start, end);
    const parentName = findParentName(key);
    if (parentName === undefined) topLevelMembers.set(key, value);
    else
      groups.getOrInsertComputed(parentName, () => []).push(formatJsonMember(key.slice(parentName.length + 1), value));
  });
  for (const [name, members] of groups)
    topLevelMembers.set(name, appendJsonMembers(topLevelMembers.get(name), members));
  return encodeText(`{${[...topLevelMembers].map(([name, value]) => formatJsonMember(name, value)).join(',')}}`);
}
