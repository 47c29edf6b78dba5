import type { FieldName } from '../model/job.ts';
import { getInnermostElementType, type LogicalType, type Member, TEXT } from '../model/logical-type.ts';
import { formatPath, type Path, toPathKey } from '../model/path.ts';
import type { SourceField, SourceSchema } from '../model/schema.ts';
import { matchesWildcard, findNearestName } from './names.ts';

/** A source field at any depth. */
export interface SourceNode {
  path: Path;
  /** `id` is the `toPathKey` of `path`, and `name` is its dotted form. */
  id: string;
  name: string;
  type: LogicalType;
  /** The top-level field that is or contains this node. */
  field: SourceField;
  parent?: SourceNode;
  children: SourceNode[];
  /** Whether the job extracts the node from a map or JSON text, which no schema describes. */
  isExtracted?: boolean;
}

const COORDINATES: Member[] = ['lat', 'lon'].map((name) => ({ name, type: { kind: 'float', bits: 64 } }));

/** Returns the members of a struct or of an array's struct element, or the coordinates of a point. */
export function listMembers(type: LogicalType): Member[] {
  const element = getInnermostElementType(type);
  if (element.kind === 'struct') return element.members;
  return type.kind === 'point' ? COORDINATES : [];
}

export const formatFieldName = (name: FieldName): string => (typeof name === 'string' ? name : formatPath(name));

const treeCache = new WeakMap<SourceSchema, SourceTree>();

/** An index of a source's fields, for lookup by the names that a job uses. */
export class SourceTree {
  readonly roots: SourceNode[] = [];
  readonly #schema: SourceSchema;
  readonly #byPath = new Map<string, SourceNode>();
  readonly #byName = new Map<string, SourceNode>();
  readonly #initialSize: number;

  constructor(schema: SourceSchema) {
    this.#schema = schema;
    for (const field of schema.fields) this.#addRoot(field);
    this.#initialSize = this.size;
  }

  /**
   * Returns the tree for `schema`. The GUI maps the same schema after every edit, so the tree is cached until a job
   * adds a field to it.
   */
  static fromSchema(schema: SourceSchema): SourceTree {
    const cachedTree = treeCache.get(schema);
    if (cachedTree && cachedTree.size === cachedTree.#initialSize) return cachedTree;
    const tree = new SourceTree(schema);
    treeCache.set(schema, tree);
    return tree;
  }

  get size(): number {
    return this.#byPath.size;
  }

  findByPath(path: Path): SourceNode | undefined {
    return this.#byPath.get(toPathKey(path));
  }

  /** Returns the node with exactly this name, or else the only node whose name differs in case alone. */
  findByName(name: FieldName): SourceNode | undefined {
    const text = formatFieldName(name);
    const knownNode = (typeof name === 'string' ? undefined : this.findByPath(name)) ?? this.#byName.get(text);
    if (knownNode) return knownNode;
    const pattern = this.#schema.patterns?.find((candidate) => matchesWildcard(candidate.name, text));
    if (pattern) return this.#addRoot({ ...pattern, name: text });
    return (
      this.#findIgnoringCase(text) ?? this.#addExtractedMember(typeof name === 'string' ? name.split('.') : name, false)
    );
  }

  /**
   * Adds and returns a node for `name`, because a document can contain a field that is in neither its mapping nor the
   * sample.
   */
  assumeField(name: FieldName): SourceNode | undefined {
    if (this.#schema.document === undefined) return undefined;
    const path = typeof name === 'string' ? name.split('.') : name;
    if (this.findByPath(path.slice(0, 1))) return this.#addExtractedMember(path, true);
    this.#addRoot(createNestedMember(path));
    return this.findByPath(path);
  }

  /** Returns the most similar field name. Metadata such as `_id` is a candidate only with `includesMetadata`. */
  findNearestName(name: string, includesMetadata = true): string | undefined {
    const candidates = [...this.#byName].filter(([, node]) => includesMetadata || !node.field.metadata);
    return findNearestName(
      name,
      candidates.map(([candidate]) => candidate),
    );
  }

  /** Like `findNearestName`, but first matches `name` as a member name without its object prefix. */
  suggestName(name: string): string | undefined {
    const suffix = `.${name.toLowerCase()}`;
    return (
      [...this.#byName.keys()].find((candidate) => candidate.toLowerCase().endsWith(suffix)) ??
      this.findNearestName(name)
    );
  }

  #findIgnoringCase(text: string): SourceNode | undefined {
    const lowerCase = text.toLowerCase();
    const matches = [...this.#byName.values()].filter(
      ({ name }) => name.length === text.length && name.toLowerCase() === lowerCase,
    );
    return matches.length === 1 ? matches[0] : undefined;
  }

  /** Adds an undeclared member to the nearest ancestor of `path`, if that ancestor can contain members. */
  #addExtractedMember(path: Path, allowsStructParent: boolean): SourceNode | undefined {
    for (let length = path.length - 1; length > 0; length--) {
      const parent = this.findByPath(path.slice(0, length));
      if (!parent) continue;
      const { type } = parent;
      // A table's text column can contain JSON. A document's text field is never parsed.
      const mayBeJson =
        type.kind === 'string' && this.#schema.document === undefined && !parent.parent && !parent.field.untyped;
      const acceptsNewMembers =
        mayBeJson || type.kind === 'map' || type.kind === 'json' || (type.kind === 'struct' && allowsStructParent);
      if (!acceptsNewMembers) return undefined;
      const remainingPath = path.slice(length);
      const member =
        type.kind === 'map' ? { name: formatPath(remainingPath), type: type.value } : createNestedMember(remainingPath);
      this.#addNode(member, parent.field, parent).isExtracted = type.kind !== 'struct';
      return this.#byName.get(formatPath(path));
    }
    return undefined;
  }

  #addRoot(field: SourceField): SourceNode {
    return this.#addNode(field, field);
  }

  #addNode({ name, type }: Member, field: SourceField, parent?: SourceNode): SourceNode {
    const path = parent ? [...parent.path, name] : [name];
    const node: SourceNode = { path, id: toPathKey(path), name: formatPath(path), type, field, parent, children: [] };
    (parent?.children ?? this.roots).push(node);
    this.#byPath.set(node.id, node);
    // If `a.b` matches two fields, the string refers to the field with that literal name, and a segment list to the
    // nested one.
    if (path.length < (this.#byName.get(node.name)?.path.length ?? Infinity)) this.#byName.set(node.name, node);
    for (const member of listMembers(type)) this.#addNode(member, field, node);
    return node;
  }
}

/** Returns a text field at the given path, nested in one struct per preceding segment. */
function createNestedMember([name = '', ...remainingPath]: Path): Member {
  return {
    name,
    type: remainingPath.length === 0 ? TEXT : { kind: 'struct', members: [createNestedMember(remainingPath)] },
  };
}
