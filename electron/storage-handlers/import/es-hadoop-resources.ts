import type { Property, Statement } from '../parse/statement.ts';

export interface Resource {
  index: string;
  /** The mapping type, which is empty if the resource has none. */
  type: string;
}

/** Splits the value of `es.resource` into index and mapping type. A date format in braces may contain a slash. */
export function parseResource(resource = ''): Resource {
  const [, index = '', type = ''] = /^\/?((?:\{[^}]*\}|[^/])*)\/?(.*?)\/?$/s.exec(resource.replace(/\s*,\s*/g, ','))!;
  return { index, type };
}

function listProperties(statement: Statement): Property[] {
  if (statement.kind === 'set') return [statement];
  return 'properties' in statement ? statement.properties : [];
}

/**
 * The mapping types that a script uses in each index. An id is unique only within a type, and an index has had one type
 * since Elasticsearch 6, so each of several types needs its own index.
 */
export class ScriptResources {
  readonly #typesByIndex = new Map<string, Set<string>>();
  readonly #writtenTypesByIndex = new Map<string, Set<string>>();

  constructor(statements: Statement[]) {
    for (const { name, value } of statements.flatMap(listProperties)) {
      if (!/^es\.resource(\.read|\.write)?$/.test(name)) continue;
      const { index, type } = parseResource(value.trim());
      if (type) this.#typesByIndex.getOrInsertComputed(index, () => new Set()).add(type);
    }
  }

  /** Whether the type of `resource` is a list or a `{field}` pattern, or is one of several types of its index. */
  hasSeveralTypes({ index, type }: Resource): boolean {
    return /,|(?<!\$)\{/.test(type) || (this.#typesByIndex.get(index)?.size ?? 0) > 1;
  }

  /** Records a write to `resource`, and returns the name of the index for its type. */
  assignTypeIndex(resource: Resource): string {
    this.#writtenTypesByIndex.getOrInsertComputed(resource.index, () => new Set()).add(resource.type);
    return formatTypeIndex(resource);
  }

  /**
   * Returns the indices that earlier jobs wrote for the types of `resource`, as a list. Returns undefined if no job
   * wrote one of its types.
   */
  findTypeIndices({ index, type }: Resource): string | undefined {
    const writtenTypes = [...(this.#writtenTypesByIndex.get(index) ?? [])];
    const types = type === '' ? writtenTypes : type.split(',');
    const isWritten = types.some((name) => writtenTypes.some((written) => written === name || written.includes('{')));
    return isWritten ? types.map((name) => formatTypeIndex({ index, type: name })).join() : undefined;
  }
}

/** Returns `index_type`. An index name is lower case, but the names and date formats in braces retain their case. */
const formatTypeIndex = ({ index, type }: Resource): string =>
  `${index}_${type.replace(/\{[^}]*\}|[^{]+/g, (part) => (part.startsWith('{') ? part : part.toLowerCase()))}`;
