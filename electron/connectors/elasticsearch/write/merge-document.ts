import type { Assignment, JsonNode, JsonObjectNode } from './json-document.ts';

// The server indexes `{"a.b":1}` and `{"a":{"b":1}}` as the same field, but its update API treats them as two members.

/** The location of a field, or of a part of it, in an object. */
interface Occurrence {
  parent: JsonObjectNode;
  key: string;
  /** The length of the part of the field's dotted name that follows `key`. */
  remainingLength: number;
  /** `self` is the field, `member` is a dotted key below it, and `ancestor` is an array or scalar above it. */
  relation: 'self' | 'member' | 'ancestor';
}

/** Applies assignments to one stored document. Members that no assignment names retain their order and JSON text. */
export class DocumentEditor {
  readonly #document: JsonObjectNode;
  readonly #dottedKeys = new Map<JsonObjectNode, string[]>();
  readonly #hasLiteralDots: (objectName: string) => boolean;

  /** `hasLiteralDots` tells whether an object, or the root for `''`, has `subobjects: false`. */
  constructor(document: JsonObjectNode, hasLiteralDots: (objectName: string) => boolean = () => false) {
    this.#document = document;
    this.#hasLiteralDots = hasLiteralDots;
  }

  /** Returns the stored arrays above the field `name`, which an assignment to `name` would replace. */
  findEnclosingArrays(name: string): { name: string; json: string }[] {
    return this.#findOccurrences(this.#document, name).flatMap(({ parent, key, relation, remainingLength }) => {
      const json = parent.get(key);
      const isArray = relation === 'ancestor' && typeof json === 'string' && json.startsWith('[');
      return isArray ? { name: name.slice(0, -remainingLength), json } : [];
    });
  }

  /** Whether the document has the field `name` or a member of it. */
  hasField(name: string): boolean {
    return this.#findOccurrences(this.#document, name).some(({ relation }) => relation !== 'ancestor');
  }

  /** Sets the first occurrence of the field, and removes all other occurrences. */
  assignField({ keys, name, value }: Assignment): void {
    const occurrences = this.#findOccurrences(this.#document, name);
    const first = occurrences.find(({ relation }) => relation === 'self');
    for (const occurrence of occurrences) if (occurrence !== first) occurrence.parent.delete(occurrence.key);
    if (first) first.parent.set(first.key, value);
    else this.#insertField(keys, value);
  }

  #insertField(keys: string[], value: JsonNode): void {
    let parent = this.#document;
    for (const key of keys.slice(0, -1)) {
      const child = parent.get(key);
      parent = typeof child === 'object' ? child : (this.#addMember(parent, key, new Map()) as JsonObjectNode);
    }
    this.#addMember(parent, keys.at(-1)!, value);
  }

  #addMember(parent: JsonObjectNode, key: string, value: JsonNode): JsonNode {
    parent.set(key, value);
    if (key.includes('.')) this.#dottedKeys.delete(parent);
    return value;
  }

  #findOccurrences(parent: JsonObjectNode, name: string, parentName = ''): Occurrence[] {
    // Under `subobjects: false`, `time` and `time.max` are independent fields.
    if (this.#hasLiteralDots(parentName))
      return this.#findRelatives(parent, name, parentName).filter(({ relation }) => relation === 'self');
    return this.#findRelatives(parent, name, parentName);
  }

  #findRelatives(parent: JsonObjectNode, name: string, parentName: string): Occurrence[] {
    const occurrences: Occurrence[] = parent.has(name)
      ? [{ parent, key: name, relation: 'self', remainingLength: 0 }]
      : [];
    for (let dotIndex = name.indexOf('.'); dotIndex >= 0; dotIndex = name.indexOf('.', dotIndex + 1)) {
      const key = name.slice(0, dotIndex);
      const child = parent.get(key);
      if (typeof child === 'string')
        occurrences.push({ parent, key, relation: 'ancestor', remainingLength: name.length - dotIndex });
      else if (child)
        occurrences.push(
          ...this.#findOccurrences(child, name.slice(dotIndex + 1), parentName ? `${parentName}.${key}` : key),
        );
    }
    for (const key of this.#dottedKeys.getOrInsertComputed(parent, () =>
      [...parent.keys()].filter((key) => key.includes('.')),
    )) {
      if (key.startsWith(`${name}.`) && parent.has(key))
        occurrences.push({ parent, key, relation: 'member', remainingLength: 0 });
    }
    return occurrences;
  }
}
