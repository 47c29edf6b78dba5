import { type Column, VALUE } from '#shared/model/batch.ts';
import { isNested, type LogicalType, mapLeaves, TEXT } from '#shared/model/logical-type.ts';
import { type ByteWriter, encodeText } from '#shared/values/bytes.ts';
import { compileCast } from '#shared/values/compile-cast.ts';
import { type JsonEncoder, selectJsonEncoder, writeJsonString } from '#shared/values/json-write.ts';

/** Hive 3's JSON SerDe reads neither NaN nor base64, so such columns are staged as text and cast by the statement. */
export const isTypeStagedAsText = ({ kind }: LogicalType): boolean =>
  kind === 'float' || kind === 'binary' || kind === 'instant';

/** Encodes rows for Hive's JSON SerDe, which is slow but preserves values that are ambiguous in delimited text. */
export class JsonLineEncoder {
  readonly #keys: Uint8Array[];
  readonly #encoders: JsonEncoder[];

  constructor(columns: { name: string; type: LogicalType }[]) {
    this.#keys = columns.map(({ name }) => encodeText(`,"${name}":`));
    this.#encoders = columns.map(({ type }) => compileCellEncoder(type));
  }

  /** Appends the cells of `row` to `out` as JSON members, each after a comma. */
  write(columns: Column[], row: number, out: ByteWriter): void {
    this.#encoders.forEach((encode, index) => {
      const { data, starts, ends, states } = columns[index]!;
      if (states[row] !== VALUE) return;
      out.writeBytes(this.#keys[index]!);
      encode(data, starts[row]!, ends[row]!, out);
    });
  }
}

/** Compiles the JSON encoder for `type`. Decimals are quoted, because Hive 4 rounds an unquoted decimal to a double. */
function compileCellEncoder(type: LogicalType): JsonEncoder {
  if (!isNested(type))
    return isTypeStagedAsText(type) || type.kind === 'decimal' ? writeJsonString : selectJsonEncoder(type);
  const stagingType = mapLeaves(type, (leaf) => {
    if (leaf.kind === 'instant') return { ...leaf, formats: ["uuuu-MM-dd HH:mm:ss.SSSSSSSSS'Z'"] };
    return leaf.kind === 'decimal' ? TEXT : leaf;
  });
  return compileCast(type, stagingType, { form: 'text', timezone: 'UTC' });
}
