import { type Column, NULL, type RowProblem, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { type ByteWriter, PackedText } from '#shared/values/bytes.ts';
import { CLOSE_OBJECT, COMMA, OPEN_OBJECT } from '#shared/values/json-scan.ts';
import { writeJsonString } from '#shared/values/json-write.ts';
import type { Destination } from './destination-manager.ts';
import {
  compileDocumentEncoder,
  type DocumentEncoder,
  findMetadataColumnIndex,
  sendsNullInNewDocument,
} from './document-encoder.ts';

export type BulkAddress = Pick<Destination, 'type' | 'isDataStream' | 'hasPipeline' | 'removesVectors'> & {
  index?: string;
};

/** Appends the bulk request lines of `row` to `out`. */
type RowEncoder = (row: number, out: ByteWriter) => void;

const MAX_ID_BYTES = 512;
const NEWLINE = 0x0a;
const MINUS = 0x2d;

const ID = new PackedText('"_id":');
const ROUTING = new PackedText('"routing":');
const VERSION = new PackedText('"version_type":"external","version":');
const ACTION_END = new PackedText('}}\n');
const DOC = new PackedText('{"doc":');
const UPSERT = new PackedText(',"upsert":');
const DOC_AS_UPSERT = new PackedText(',"doc_as_upsert":true');

const hasText = (column: Column | undefined, row: number): column is Column =>
  column?.states[row] === VALUE && column.ends[row]! > column.starts[row]!;

/** Encodes rows as the lines of a bulk request, without decoding their cells to strings. */
export class BulkEncoder {
  readonly #spec: TargetSpec<'elasticsearch'>;
  readonly #writeSchema: WriteSchema;
  readonly #isUpdate: boolean;
  readonly #encodeNew: DocumentEncoder;
  readonly #encodeNewReparsed: DocumentEncoder;
  readonly #encodeChanges: DocumentEncoder;
  /** The columns whose NULLs clear a stored value and are omitted from a new document. */
  readonly #autoColumns: number[];

  constructor(spec: TargetSpec<'elasticsearch'>, writeSchema: WriteSchema) {
    this.#spec = spec;
    this.#writeSchema = writeSchema;
    this.#isUpdate = spec.mode === 'update' || spec.mode === 'upsert';
    this.#encodeNew = compileDocumentEncoder(writeSchema, { sendsNull: sendsNullInNewDocument, isReparsed: false });
    this.#encodeNewReparsed = compileDocumentEncoder(writeSchema, {
      sendsNull: sendsNullInNewDocument,
      isReparsed: true,
    });
    this.#encodeChanges = compileDocumentEncoder(writeSchema, {
      sendsNull: ({ nulls }) => nulls !== 'omit',
      isReparsed: true,
    });
    this.#autoColumns = writeSchema.fields.flatMap((field, column) =>
      !field.metadata && field.nulls === 'auto' && !sendsNullInNewDocument(field) ? column : [],
    );
  }

  /**
   * Returns the column of a job setting such as `routing`, or else of a field that is mapped to the metadata field
   * `name`.
   */
  findMetadataColumn(batch: TargetBatch, name: '_routing' | '_version'): Column | undefined {
    return batch.inputs.get(name) ?? batch.columns[findMetadataColumnIndex(this.#writeSchema, name)];
  }

  /** Returns a function that finds a problem in a row that would make the server reject the whole request. */
  compileRowCheck(batch: TargetBatch): (row: number) => RowProblem | undefined {
    const { ids } = batch;
    const { fields, key } = this.#writeSchema;
    const versions = this.findMetadataColumn(batch, '_version');
    const documentColumn = this.#spec.mode === 'delete' ? -1 : findMetadataColumnIndex(this.#writeSchema, '_source');
    const documents = batch.columns[documentColumn];
    return (row) => {
      const idBytes = ids ? ids.ends[row]! - ids.starts[row]! : 1;
      if (idBytes === 0) return { row, field: key[0]?.from, reason: { code: 'es.row.emptyId' } };
      if (idBytes > MAX_ID_BYTES) {
        return {
          row,
          field: key[0]?.from,
          reason: { code: 'es.row.longId', params: { bytes: idBytes, limit: MAX_ID_BYTES } },
        };
      }
      if (hasText(versions, row) && versions.data[versions.starts[row]!] === MINUS) {
        const field = this.#spec.version ?? fields[findMetadataColumnIndex(this.#writeSchema, '_version')]?.from;
        return { row, field, reason: { code: 'es.row.negativeVersion' } };
      }
      if (documents && (documents.states[row] !== VALUE || documents.data[documents.starts[row]!] !== OPEN_OBJECT)) {
        return { row, field: fields[documentColumn]!.from, reason: { code: 'es.row.notDocument' } };
      }
      return undefined;
    };
  }

  compileRowEncoder(batch: TargetBatch, address: BulkAddress): RowEncoder {
    const { mode } = this.#spec;
    const { columns } = batch;
    const encodeAction = this.#compileActionEncoder(batch, address);
    if (mode === 'delete') return encodeAction;
    if (!this.#isUpdate) {
      const encodeDocument = address.hasPipeline || address.removesVectors ? this.#encodeNewReparsed : this.#encodeNew;
      return (row, out) => {
        encodeAction(row, out);
        encodeDocument(columns, row, out);
        out.writeByte(NEWLINE);
      };
    }
    const clearableStates = this.#autoColumns
      .map((column) => columns[column]!.states)
      .filter((states) => states.includes(NULL));
    return (row, out) => {
      encodeAction(row, out);
      out.writePackedText(DOC);
      this.#encodeChanges(columns, row, out);
      // A null clears a stored value, and is omitted from a new document.
      if (mode === 'upsert' && clearableStates.some((states) => states[row] === NULL)) {
        out.writePackedText(UPSERT);
        this.#encodeNewReparsed(columns, row, out);
      } else if (mode === 'upsert') out.writePackedText(DOC_AS_UPSERT);
      out.writeByte(CLOSE_OBJECT);
      out.writeByte(NEWLINE);
    };
  }

  #getActionName(isDataStream: BulkAddress['isDataStream']): string {
    const { mode } = this.#spec;
    if (this.#isUpdate) return 'update';
    if (mode === 'delete') return 'delete';
    return mode === 'create' || isDataStream ? 'create' : 'index';
  }

  #compileActionEncoder(batch: TargetBatch, { index, type, isDataStream }: BulkAddress): RowEncoder {
    const actionName = this.#getActionName(isDataStream);
    const staticJson = JSON.stringify({
      _index: index,
      _type: type,
      retry_on_conflict: this.#isUpdate ? 3 : undefined,
    }).slice(0, -1);
    const actionPrefix = new PackedText(`{"${actionName}":${staticJson}${staticJson.length > 1 ? ',' : ''}`);
    const { ids } = batch;
    const routings = this.findMetadataColumn(batch, '_routing');
    const versions = this.findMetadataColumn(batch, '_version');
    const writeMember = (key: PackedText, { data, starts, ends }: Column, row: number, out: ByteWriter) => {
      out.writePackedText(key);
      if (key === VERSION) out.writeBytes(data, starts[row], ends[row]);
      else writeJsonString(data, starts[row]!, ends[row]!, out);
      out.writeByte(COMMA);
    };
    return (row, out) => {
      out.writePackedText(actionPrefix);
      if (ids) writeMember(ID, ids, row, out);
      if (hasText(routings, row)) writeMember(ROUTING, routings, row, out);
      if (hasText(versions, row)) writeMember(VERSION, versions, row, out);
      if (out.buffer[out.length - 1] === COMMA) out.length--;
      out.writePackedText(ACTION_END);
    };
  }
}
