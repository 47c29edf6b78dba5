import { getFieldMapping } from '#shared/connectors/elasticsearch/field-types.ts';
import { type Column, NULL, VALUE } from '#shared/model/batch.ts';
import { isNested, type LogicalType, getSingleValueType } from '#shared/model/logical-type.ts';
import { getRowStates } from '#shared/model/row-states.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';
import { type ByteWriter, PackedText } from '#shared/values/bytes.ts';
import { CLOSE_OBJECT, COMMA, forEachMember, NULL_START, OPEN_OBJECT, readString } from '#shared/values/json-scan.ts';
import { type JsonEncoder, selectJsonEncoder } from '#shared/values/json-write.ts';
import { quoteLongNumbers } from './long-numbers.ts';
import { listIndexedMappings } from './mapped-fields.ts';

interface DocumentOptions {
  /** Whether a NULL in this field is sent. */
  sendsNull: (field: TargetField) => boolean;
  /** True if the server will parse and reserialize the document. */
  isReparsed: boolean;
}

/** Appends one row as a JSON object. */
export type DocumentEncoder = (columns: Column[], row: number, out: ByteWriter) => void;

/** A member of the document: a field, or an object that dotted names imply. */
interface DocumentMember {
  name: string;
  /** The encoded key, including the quotes and the colon. */
  key: PackedText;
  column: number;
  encode: JsonEncoder;
  sendsNull: boolean;
  members: DocumentMember[] | undefined;
}

const JSON_NULL = new PackedText('null');
const writeNull: JsonEncoder = (_bytes, _start, _end, out) => out.writePackedText(JSON_NULL);

export const findMetadataColumnIndex = ({ fields }: WriteSchema, name: string): number =>
  fields.findIndex(({ metadata, path }) => metadata && path[0] === name);

const mayContainFractions = (type: LogicalType) =>
  isNested(type) || type.kind === 'decimal' || (type.kind === 'float' && type.finite);

/**
 * The server indexes `null_value` only for an explicit null, so a field that declares `null_value` needs its NULLs to
 * be sent.
 */
export function sendsNullInNewDocument({ nulls, type }: TargetField): boolean {
  if (nulls !== 'auto') return nulls === 'write';
  return listIndexedMappings('', getFieldMapping(type) ?? {}).some(([, mapping]) => mapping.null_value !== undefined);
}

/** Wraps `encode` so that it omits the null members of a struct, at every depth. Arrays and maps are copied whole. */
function omitNullMembers(type: LogicalType, encode: JsonEncoder): JsonEncoder {
  const object = getSingleValueType(type);
  if (object.kind !== 'struct') return encode;
  const encoders = new Map(object.members.map((member) => [member.name, omitNullMembers(member.type, encode)]));
  return (bytes, start, end, out) => {
    if (bytes[start] !== OPEN_OBJECT) return encode(bytes, start, end, out);
    out.writeByte(OPEN_OBJECT);
    forEachMember(bytes, start, (keyStart, keyEnd, valueStart, valueEnd) => {
      if (bytes[valueStart] === NULL_START) return;
      out.writeBytes(bytes, keyStart, valueStart);
      (encoders.get(readString(bytes, keyStart, keyEnd)) ?? encode)(bytes, valueStart, valueEnd, out);
      out.writeByte(COMMA);
    });
    closeObject(out);
  };
}

function buildDocumentMembers({ fields }: WriteSchema, { sendsNull, isReparsed }: DocumentOptions): DocumentMember[] {
  const root: DocumentMember[] = [];
  const createMember = (
    name: string,
    column: number,
    encode: JsonEncoder,
    sendsNull: boolean,
    members?: DocumentMember[],
  ): DocumentMember => {
    return { name, key: new PackedText(`${JSON.stringify(name)}:`), column, encode, sendsNull, members };
  };
  fields.forEach((field, column) => {
    if (field.metadata) return;
    let siblings = root;
    for (const name of field.path.slice(0, -1)) {
      let parent = siblings.find((sibling) => sibling.name === name && sibling.members);
      if (!parent) siblings.push((parent = createMember(name, -1, writeNull, false, [])));
      siblings = parent.members!;
    }
    const encode = isReparsed && mayContainFractions(field.type) ? quoteLongNumbers : selectJsonEncoder(field.type);
    const encodeField = field.nulls === 'omit' ? omitNullMembers(field.type, encode) : encode;
    siblings.push(createMember(field.path.at(-1)!, column, encodeField, sendsNull(field)));
  });
  return root;
}

/** Writes each member followed by a comma. An empty object is removed from `out`. */
function writeMembers(
  members: DocumentMember[],
  columns: Column[],
  rowStates: Uint8Array,
  row: number,
  out: ByteWriter,
): void {
  for (const member of members) {
    if (member.members) {
      const memberStart = out.length;
      out.writePackedText(member.key);
      out.writeByte(OPEN_OBJECT);
      const contentStart = out.length;
      writeMembers(member.members, columns, rowStates, row, out);
      if (out.length === contentStart) {
        out.length = memberStart;
        continue;
      }
      out.buffer[out.length - 1] = CLOSE_OBJECT;
    } else {
      const state = rowStates[row * columns.length + member.column];
      if (state !== VALUE && !(state === NULL && member.sendsNull)) continue;
      const column = columns[member.column]!;
      out.writePackedText(member.key);
      if (state === VALUE) member.encode(column.data, column.starts[row]!, column.ends[row]!, out);
      else out.writePackedText(JSON_NULL);
    }
    out.writeByte(COMMA);
  }
}

function closeObject(out: ByteWriter): void {
  if (out.buffer[out.length - 1] === COMMA) out.length--;
  out.writeByte(CLOSE_OBJECT);
}

/**
 * Returns the encoder for one row. A `_source` column supplies the whole document, and the other fields override its
 * members of the same name.
 */
export function compileDocumentEncoder(writeSchema: WriteSchema, options: DocumentOptions): DocumentEncoder {
  const members = buildDocumentMembers(writeSchema, options);
  const documentColumn = findMetadataColumnIndex(writeSchema, '_source');
  const membersByName = new Map(members.map((member) => [member.name, member]));
  const copyJson: JsonEncoder = options.isReparsed ? quoteLongNumbers : selectJsonEncoder({ kind: 'json' });

  function writeSourceMembers(columns: Column[], row: number, out: ByteWriter): void {
    const { data, starts } = columns[documentColumn]!;
    forEachMember(data, starts[row]!, (keyStart, keyEnd, _start, end) => {
      const member = membersByName.size > 0 ? membersByName.get(readString(data, keyStart, keyEnd)) : undefined;
      const state = member && columns[member.column]?.states[row];
      if (state === VALUE || (state === NULL && member!.sendsNull)) return;
      copyJson(data, keyStart, end, out);
      out.writeByte(COMMA);
    });
  }

  return (columns, row, out) => {
    out.writeByte(OPEN_OBJECT);
    if (documentColumn >= 0) writeSourceMembers(columns, row, out);
    writeMembers(members, columns, getRowStates(columns), row, out);
    closeObject(out);
  };
}
