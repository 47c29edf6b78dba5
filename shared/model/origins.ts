import type { Encoding } from './job.ts';
import type { Json } from './json.ts';
import type { LogicalType } from './logical-type.ts';
import type { Path } from './path.ts';
import type { SourceField } from './schema.ts';
import type { StoreKind } from './store-kind.ts';

export const ORIGINS_VERSION = 1;

export interface OriginLink {
  from: Path;
  to: Path;
  /** True if the shape or type of the values was converted, so only the name can be restored. */
  changed?: boolean;
  /** True for a constant or a second copy of a field, which did not exist in the source. */
  derived?: boolean;
  /** For a struct, the original names of renamed members, by their path relative to `to`. */
  renamed?: [Path, string][];
  /** For an untyped store, the logical type and encoding of the cells. */
  cellFormat?: { type: LogicalType; encoding?: Encoding };
}

/**
 * The origin of each field of a table or index. It is stored with a target that Forager creates, for the reverse
 * mapping.
 */
export interface Origins {
  version: typeof ORIGINS_VERSION;
  store: StoreKind;
  /** The source's fields that were copied. */
  fields: SourceField[];
  key: Path[];
  links: OriginLink[];
  /** The source's `definitions`, if its store kind differs from the target's. */
  definitions?: Json;
  /** The time zone in which local date-times were converted, if it was not the server's time zone. */
  timezone?: string;
}
