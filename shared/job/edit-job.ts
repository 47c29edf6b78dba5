import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  type Node,
  Pair,
  Scalar,
  YAMLMap,
  YAMLSeq,
} from 'yaml';
import { ForagerError } from '../model/errors.ts';
import { type Job, JOB_VERSION } from '../model/job.ts';
import { parseJobDocument } from './job-document.ts';
import type { KeyPath } from './value-reader.ts';

/**
 * Sets `value` at `path` in a job file. An undefined `value` removes the node, and an index past the end of a list
 * appends an item.
 */
export interface JobEdit {
  path: KeyPath;
  value?: unknown;
  /** Used instead of `value`: the index to which the list item at `path` moves, with its comments. */
  moveTo?: number;
}

/** New top-level keys are inserted in the order of `TOP_LEVEL_KEY_ORDER`, so that they precede the long lists. */
const TOP_LEVEL_KEY_ORDER = [
  'version',
  'params',
  'from',
  'to',
  'key',
  'timezone',
  'otherFields',
  'maxRowsPerSecond',
  'engine',
  'jars',
  'accept',
  'rules',
  'fields',
];

/**
 * Applies `edits` to `text`, preserving comments, key order, quoting and line endings. Indices in paths refer to the
 * original text, because list items are removed only after the last edit. A caller that has already parsed `text` can
 * pass the result as `file`, which is modified in place.
 */
export function editJob(text: string, edits: readonly JobEdit[], file = parseJobDocument(text)): string {
  const { document, syntaxProblems } = file;
  if (syntaxProblems[0]) throw new ForagerError('usage', syntaxProblems[0].code, syntaxProblems[0].params);
  if (!isMap(document.contents)) document.contents = new YAMLMap();
  const removedIndices = new Map<YAMLSeq, Set<number>>();

  for (const { path, value, moveTo } of edits) {
    const parent = resolveParent(document, path, value !== undefined);
    const key = path.at(-1)!;
    if (!parent) continue;
    if (moveTo !== undefined) parent.items.splice(moveTo, 0, ...(parent.items.splice(Number(key), 1) as Pair[]));
    else if (value !== undefined) setNode(parent, key, createNode(value, path), path.length === 1);
    else if (isSeq(parent))
      removedIndices.set(parent, (removedIndices.get(parent) ?? new Set<number>()).add(Number(key)));
    else removeItems(parent, new Set([parent.items.findIndex((pair) => getPairKey(pair) === key)]));
  }
  for (const [list, indices] of removedIndices) removeItems(list, indices);
  const root = document.contents as YAMLMap;
  const emptyListIndex = root.items.findIndex(
    ({ value }) => isSeq(value) && removedIndices.has(value) && value.items.length === 0,
  );
  removeItems(root, new Set([emptyListIndex]));

  const editedText = document.toString({ lineWidth: 0, flowCollectionPadding: true, indentSeq: !/^- /m.test(text) });
  return text.includes('\r\n') ? editedText.replaceAll('\n', '\r\n') : editedText;
}

/** Serializes a job as YAML. Any `${name}` in a value is not escaped, so it remains a parameter. */
export function serializeJob({ from, to, ...settings }: Job): string {
  const serializeSide = ({ store, connection, ...storeOptions }: Job['from' | 'to']) => ({
    [store]: connection,
    ...storeOptions,
  });
  const values = { version: JOB_VERSION, from: serializeSide(from), to: serializeSide(to), ...settings };
  return editJob(
    '',
    Object.entries(values).map(([key, value]) => ({ path: [key], value })),
  );
}

const getPairKey = (pair: Pair) => (isScalar(pair.key) ? String(pair.key.value) : '');

function resolveParent(document: Document, path: KeyPath, shouldCreate: boolean): YAMLMap | YAMLSeq | undefined {
  let parent = document.contents as YAMLMap | YAMLSeq;
  for (const [depth, key] of path.slice(0, -1).entries()) {
    const existingNode: unknown = parent.get(key, true);
    // An edit through an alias modifies a copy, so that the anchor and its other aliases are unchanged.
    let child = isAlias(existingNode) ? (existingNode.resolve(document)?.clone() as Node | undefined) : existingNode;
    if (isAlias(existingNode) && isCollection(child)) child.anchor = undefined;
    const expectsList = typeof path[depth + 1] === 'number';
    if (expectsList && isMap(child)) child = Object.assign(new YAMLSeq(), { items: [child] });
    if (!isCollection(child)) {
      if (!shouldCreate) return undefined;
      child = expectsList ? new YAMLSeq() : new YAMLMap();
    }
    parent = setNode(parent, key, child as YAMLMap | YAMLSeq, depth === 0);
    if (depth === 0 && parent.items.length === 0) parent.flow = false;
  }
  return parent;
}

function setNode<Value extends Node>(
  parent: YAMLMap | YAMLSeq,
  key: string | number,
  node: Value,
  isTopLevel: boolean,
): Value {
  const oldNode = parent.get(key, true) as Node | undefined;
  if (oldNode === node) return node;
  if (oldNode) {
    const { comment, commentBefore, spaceBefore, anchor } = oldNode;
    Object.assign(node, { comment, commentBefore, spaceBefore, anchor });
  }
  if (isSeq(parent)) parent.items[Math.min(Number(key), parent.items.length)] = node;
  else if (parent.has(key)) parent.items.find((pair) => getPairKey(pair) === key)!.value = node;
  else {
    const rank = TOP_LEVEL_KEY_ORDER.indexOf(String(key));
    const successorIndex = isTopLevel
      ? parent.items.findIndex((pair) => TOP_LEVEL_KEY_ORDER.indexOf(getPairKey(pair)) > rank)
      : -1;
    parent.items.splice(
      successorIndex < 0 ? parent.items.length : successorIndex,
      0,
      new Pair(createStringNode(String(key)), node),
    );
  }
  return node;
}

/**
 * Removes the items at `indices`. A comment above a removed item moves to the next item, because it may describe a
 * group.
 */
function removeItems(parent: YAMLMap | YAMLSeq, indices: Set<number>): void {
  let pendingComments: string[] = [];
  parent.items = (parent.items as unknown[]).filter((item, index) => {
    const node = (item instanceof Pair ? item.key : item) as Node;
    if (node.commentBefore) pendingComments.push(node.commentBefore);
    if (indices.has(index)) return false;
    node.commentBefore = pendingComments.join('\n') || undefined;
    pendingComments = [];
    return true;
  });
  if (pendingComments.length > 0) parent.comment = [...pendingComments, parent.comment].filter(Boolean).join('\n');
}

function createStringNode(text: string): Scalar {
  const node = new Scalar(text);
  // The failsafe schema would write these strings unquoted, and other YAML parsers would read them as null, booleans or
  // numbers.
  if (/^(|~|null|true|false|yes|no|on|off|[+-]?\.?(\d[\w.+-]*|inf|nan))$/i.test(text)) node.type = Scalar.QUOTE_SINGLE;
  return node;
}

function createNode(value: unknown, path: KeyPath): Node {
  if (typeof value === 'string') return createStringNode(value);
  if (Array.isArray(value)) {
    const list = new YAMLSeq();
    list.items = value.map((item, index) => createNode(item, [...path, index]));
    list.flow = path.length > 1 || list.items.every((item) => !isMap(item));
    return list;
  }
  if (typeof value === 'object' && value !== null) {
    const map = new YAMLMap();
    for (const [key, item] of Object.entries(value)) {
      if (item !== undefined) map.items.push(new Pair(createStringNode(key), createNode(item, [...path, key])));
    }
    // Flow style puts each field or rule on one line, which keeps diffs small.
    map.flow = typeof path.at(-1) === 'number';
    return map;
  }
  return Object.assign(new Scalar(String(value)), { type: Scalar.PLAIN });
}
