import { LIMITS } from '../model/limits.ts';
import { InvalidValueError } from './cast.ts';
import { forEachElement, forEachMember, OPEN_ARRAY, OPEN_OBJECT, QUOTE, readScalarText } from './json-scan.ts';
import { KeyTable } from './key-table.ts';

/** A node in the tree of the requested member names. */
class MemberNode {
  readonly children = new Map<string, MemberNode>();
  readonly keys: KeyTable<MemberNode | undefined> = new KeyTable((key) => this.#findDescendant(key.split('.')));
  /** The indices of the requested names that select this member or an object that contains it. */
  readonly nameIndices: number[];

  constructor(parent?: MemberNode) {
    this.nameIndices = [...(parent?.nameIndices ?? [])];
  }

  #findDescendant([name, ...remainingNames]: string[]): MemberNode | undefined {
    if (name === undefined) return this;
    const child = this.children.get(name);
    if (child) return child.#findDescendant(remainingNames);
    return this.nameIndices.length > 0 ? new MemberNode(this) : undefined;
  }
}

function buildMemberTree(memberNames: string[]): MemberNode {
  const root = new MemberNode();
  // An object is added before its members, which inherit its indices.
  for (const [index, memberName] of [...memberNames.entries()].sort(
    ([, left], [, right]) => left.length - right.length,
  )) {
    let node = root;
    for (const name of memberName ? memberName.split('.') : [])
      node = node.children.getOrInsertComputed(name, () => new MemberNode(node));
    node.nameIndices.push(index);
  }
  return root;
}

/**
 * Compiles a function that scans a JSON value once, and calls `onScalar` for each scalar at or below each of the dotted
 * `memberNames`, through any arrays. An empty name selects the whole value. Scanning stops at the first invalid JSON token.
 */
export function compileScalarScanner(memberNames: string[]) {
  const root = buildMemberTree(memberNames);
  return (bytes: Uint8Array, start: number, end: number, onScalar: (nameIndex: number, text: string) => void): void => {
    function visitValue(spanStart: number, spanEnd: number, node: MemberNode, depth: number): void {
      if (depth > LIMITS.depth) return;
      if (bytes[spanStart] === OPEN_ARRAY) {
        forEachElement(bytes, spanStart, (elementStart, elementEnd) =>
          visitValue(elementStart, elementEnd, node, depth + 1),
        );
      } else if (bytes[spanStart] === OPEN_OBJECT) {
        node.keys.startObject();
        forEachMember(bytes, spanStart, (keyStart, keyEnd, valueStart, valueEnd) => {
          const member = node.children.size > 0 ? node.keys.find(bytes, keyStart, keyEnd) : node;
          if (member) visitValue(valueStart, valueEnd, member, depth + 1);
        });
      } else if (node.nameIndices.length > 0) {
        const text = readScalarText(bytes, spanStart, spanEnd);
        if (bytes[spanStart] === QUOTE || text !== 'null')
          for (const nameIndex of node.nameIndices) onScalar(nameIndex, text);
      }
    }
    try {
      visitValue(start, end, root, 0);
    } catch (error) {
      if (!(error instanceof InvalidValueError)) throw error;
    }
  };
}
