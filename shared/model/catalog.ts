import type { Path } from './path.ts';

export interface CatalogEntry {
  /** The entry's path in the catalog tree. For an expandable entry, it is the parent path that lists the children. */
  path: Path;
  label: string;
  kind: 'namespace' | 'table' | 'view' | 'index' | 'alias' | 'stream' | 'pattern' | 'collection';
  /**
   * The value of the store's `nameKey` that selects this entry in a job. Undefined for an entry that only groups
   * others.
   */
  name?: string;
  /** True if the entry has children, as a database or a pattern of daily indices does. */
  expandable?: boolean;
  rowCount?: number;
  sizeBytes?: number;
}
