import type { Column } from '#shared/model/batch.ts';
import { decodeText, encodeText } from '#shared/values/bytes.ts';
import {
  forEachElement,
  forEachMember,
  OPEN_ARRAY,
  OPEN_OBJECT,
  readString,
  skipWhitespace,
} from '#shared/values/json-scan.ts';

/** An object, or the JSON text of any other value, so that numbers are not rounded. */
export type JsonNode = JsonObjectNode | string;
export type JsonObjectNode = Map<string, JsonNode>;

/** A value that a document assigns to a field. `keys` may contain dots, and `name` is their dotted concatenation. */
export interface Assignment {
  keys: string[];
  name: string;
  value: JsonNode;
}

/**
 * Parses the JSON value from `start` to `end`. Line breaks between the tokens of an array are removed, as a bulk
 * request requires.
 */
export function parseJsonNode(bytes: Uint8Array, start: number, end: number): JsonNode {
  if (bytes[start] === OPEN_OBJECT) return parseDocument(bytes, start);
  const json = decodeText(bytes, start, end);
  return bytes[start] === OPEN_ARRAY ? json.replace(/[\r\n]/g, '') : json;
}

/** Parses the well-formed JSON object at `start`. */
export function parseDocument(bytes: Uint8Array, start = 0): JsonObjectNode {
  const object: JsonObjectNode = new Map();
  forEachMember(bytes, skipWhitespace(bytes, start), (keyStart, keyEnd, valueStart, valueEnd) => {
    object.set(readString(bytes, keyStart, keyEnd), parseJsonNode(bytes, valueStart, valueEnd));
  });
  return object;
}

export function formatJsonNode(node: JsonNode): string {
  if (typeof node === 'string') return node;
  let members = '';
  for (const [key, value] of node) members += `,${JSON.stringify(key)}:${formatJsonNode(value)}`;
  return `{${members.slice(1)}}`;
}

/** Returns the elements of `node` if it is an array. */
export function parseJsonArray(node: JsonNode): JsonNode[] | undefined {
  if (typeof node !== 'string' || !node.startsWith('[')) return undefined;
  const bytes = encodeText(node);
  const elements: JsonNode[] = [];
  forEachElement(bytes, 0, (start, end) => {
    elements.push(parseJsonNode(bytes, start, end));
  });
  return elements;
}

/** Lists the values of `object`. It descends into each non-empty object for whose name `shouldDescend` returns true. */
export function listAssignments(object: JsonObjectNode, shouldDescend: (name: string) => boolean): Assignment[] {
  const assignments: Assignment[] = [];
  const visitObject = (parent: JsonObjectNode, parentKeys: string[]) => {
    for (const [key, value] of parent) {
      const keys = [...parentKeys, key];
      const name = keys.join('.');
      if (typeof value !== 'string' && value.size > 0 && shouldDescend(name)) visitObject(value, keys);
      else assignments.push({ keys, name, value });
    }
  };
  visitObject(object, []);
  return assignments;
}

/** Calls `visit` with the dotted name and JSON text of each scalar in `node`, in arrays too. */
export function forEachScalar(node: JsonNode, name: string, visit: (name: string, json: string) => void): void {
  const elements = parseJsonArray(node);
  if (elements) for (const element of elements) forEachScalar(element, name, visit);
  else if (typeof node === 'string') visit(name, node);
  else for (const [key, value] of node) forEachScalar(value, name ? `${name}.${key}` : key, visit);
}

/** Calls `forEachScalar` on a cell that contains JSON text. */
export function forEachCellScalar(
  { data, starts, ends }: Column,
  row: number,
  name: string,
  visit: (name: string, json: string) => void,
): void {
  forEachScalar(parseJsonNode(data, starts[row]!, ends[row]!), name, visit);
}
