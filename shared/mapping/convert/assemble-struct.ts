import { type Column, ColumnBuilder, NULL, VALUE } from '#shared/model/batch.ts';
import type { OfKind } from '#shared/model/logical-type.ts';
import { encodeText } from '#shared/values/bytes.ts';
import { CLOSE_OBJECT, COMMA, OPEN_OBJECT } from '#shared/values/json-scan.ts';
import { selectJsonEncoder } from '#shared/values/json-write.ts';
import type { StructPart } from '../mapping.ts';

/** Groups `parts` by their first path segment, and removes that segment from each path. */
function groupPartsByMember<Item extends StructPart>(parts: Item[]): [string, Item[]][] {
  return [...Map.groupBy(parts, ({ path }) => path[0]!)].map(([name, memberParts]) => [
    name,
    memberParts.map((part) => ({ ...part, path: part.path.slice(1) })),
  ]);
}

const getMemberType = (memberParts: StructPart[]) =>
  memberParts[0]!.path.length === 0 ? memberParts[0]!.type : buildStructType(memberParts);

export function buildStructType(parts: StructPart[]): OfKind<'struct'> {
  return {
    kind: 'struct',
    members: groupPartsByMember(parts).map(([name, memberParts]) => ({ name, type: getMemberType(memberParts) })),
  };
}

/** Builds one column of structs from the columns of `parts`. A struct without any member value is NULL. */
export function assembleStruct(parts: (StructPart & { column: Column })[]): Column {
  const members = groupPartsByMember(parts).map(([name, memberParts]) => ({
    key: encodeText(`${JSON.stringify(name)}:`),
    encode: selectJsonEncoder(getMemberType(memberParts)),
    column: memberParts[0]!.path.length === 0 ? memberParts[0]!.column : assembleStruct(memberParts),
  }));
  const rowCount = members[0]!.column.states.length;
  const builder = new ColumnBuilder(rowCount);
  const { out } = builder;
  for (let row = 0; row < rowCount; row++) {
    const start = out.length;
    for (const { key, encode, column } of members) {
      if (column.states[row] !== VALUE) continue;
      out.writeByte(out.length === start ? OPEN_OBJECT : COMMA);
      out.writeBytes(key);
      encode(column.data, column.starts[row]!, column.ends[row]!, out);
    }
    out.writeByte(CLOSE_OBJECT);
    builder.finishCell(row, out.length > start + 1 ? VALUE : NULL);
  }
  return builder.build();
}
