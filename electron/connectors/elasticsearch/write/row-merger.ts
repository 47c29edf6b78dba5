import { getFieldMapping, isObjectMapping, toLogicalType } from '#shared/connectors/elasticsearch/field-types.ts';
import type { Message } from '#shared/i18n/message.ts';
import { NULL, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import { getInnermostElementType, isNested, type LogicalType, getSingleValueType } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ByteWriter, decodeText, encodeText } from '#shared/values/bytes.ts';
import { hasLiteralDots, type Mappings } from '../index-info.ts';
import {
  compileDocumentEncoder,
  type DocumentEncoder,
  findMetadataColumnIndex,
  sendsNullInNewDocument,
} from './document-encoder.ts';
import {
  type Assignment,
  forEachScalar,
  formatJsonNode,
  type JsonNode,
  type JsonObjectNode,
  listAssignments,
  parseJsonArray,
  parseDocument,
} from './json-document.ts';
import { quoteLongNumbers } from './long-numbers.ts';
import {
  allowsUnmappedMembers,
  findMapping,
  isCoveredBy,
  listMappedFields,
  listWrittenFields,
  type MappedField,
} from './mapped-fields.ts';
import { DocumentEditor } from './merge-document.ts';
import { type PipelineEffects, reprocessesField } from './pipelines.ts';

/**
 * Returns whether the server's update API produces the exact result for a row that overwrites all of its fields. That
 * API skips pipelines, does not match dotted keys with objects, and rounds the fractions in every member that it
 * retains.
 */
export function supportsServerMerge(writeSchema: WriteSchema, mappings: Mappings, pipelineIds: string[]): boolean {
  if (pipelineIds.length > 0 || findMetadataColumnIndex(writeSchema, '_source') >= 0 || allowsUnmappedMembers(mappings))
    return false;
  const fields = listWrittenFields(writeSchema);
  if (fields.some(({ name, type }) => name.includes('.') || isNested(type))) return false;
  const names = new Set(fields.map(({ name }) => name));
  return listMappedFields(mappings.properties).every(
    ({ name, mapping }) => names.has(name) || mapping.type === 'boolean',
  );
}

/**
 * Returns whether documents may have fractions that `writeSchema` does not write, which the update API would round to
 * doubles.
 */
export function retainsFractions(writeSchema: WriteSchema, mappings: Mappings): boolean {
  const writtenNames = new Set(listWrittenFields(writeSchema).map(({ name }) => name));
  const mayBeFraction = ({ name, mapping }: MappedField) =>
    !isCoveredBy(writtenNames, name) && ['float', 'json'].includes(toLogicalType(mapping).kind);
  return allowsUnmappedMembers(mappings) || listMappedFields(mappings.properties).some(mayBeFraction);
}

/** Whether each of `rows` has a value, or a NULL that clears the stored value, for every field. */
export function overwritesAllFields({ fields }: WriteSchema, { columns }: TargetBatch, rows: number[]): boolean {
  return fields.every(({ metadata, nulls }, column) => {
    const { states } = columns[column]!;
    const clearingState = nulls === 'omit' ? VALUE : NULL;
    return metadata === true || rows.every((row) => states[row] === VALUE || states[row] === clearingState);
  });
}

export type MergeResult = { json: string; isUnchanged: boolean } | { reason: Message };

/** Merges rows into stored documents on the client, for `update` and `upsert`. */
export class RowMerger {
  readonly #mappings: Mappings;
  readonly #effects: PipelineEffects;
  readonly #acceptsReprocessing: boolean;
  readonly #encodeChanges: DocumentEncoder;
  readonly #encodeNew: DocumentEncoder;
  /** The types of the write schema's fields and struct members, by dotted name. */
  readonly #types = new Map<string, LogicalType>();
  readonly #writtenNames: Set<string>;
  readonly #removesVectors: boolean;
  readonly #clearsAbsentMembers: boolean;
  readonly #buffer = new ByteWriter();

  constructor(
    writeSchema: WriteSchema,
    mappings: Mappings,
    effects: PipelineEffects,
    removesVectors = false,
    clearsAbsentMembers = false,
  ) {
    this.#clearsAbsentMembers = clearsAbsentMembers;
    this.#removesVectors = removesVectors;
    this.#mappings = mappings;
    this.#effects = effects;
    this.#acceptsReprocessing = writeSchema.acceptedLosses?.includes('es.plan.pipelineReprocesses') ?? false;
    this.#encodeChanges = compileDocumentEncoder(writeSchema, {
      sendsNull: ({ nulls }) => nulls !== 'omit',
      isReparsed: false,
    });
    this.#encodeNew = compileDocumentEncoder(writeSchema, { sendsNull: sendsNullInNewDocument, isReparsed: false });
    this.#writtenNames = new Set(listWrittenFields(writeSchema).map(({ name }) => name));
    const addType = (name: string, type: LogicalType) => {
      this.#types.set(name, getSingleValueType(type));
      const element = getInnermostElementType(type);
      if (element.kind === 'struct')
        for (const member of element.members) addType(`${name}.${member.name}`, member.type);
    };
    for (const { path, type, metadata } of writeSchema.fields) if (!metadata) addType(formatPath(path), type);
  }

  /** Returns the document for a row. `storedSource` is undefined if no document has the row's id. */
  mergeRow({ columns }: TargetBatch, row: number, storedSource: Uint8Array | undefined): MergeResult {
    this.#buffer.length = 0;
    (storedSource ? this.#encodeChanges : this.#encodeNew)(columns, row, this.#buffer);
    const changes = parseDocument(this.#buffer.getBytes());
    if (!storedSource) return { json: this.#formatDocument(changes), isUnchanged: false };

    const document = parseDocument(storedSource);
    const storedJson = formatJsonNode(document);
    const assignments = listAssignments(changes, (name) => this.#mergesMembers(name));
    const editor = new DocumentEditor(document, (name) => this.#hasLiteralDots(name));
    if (this.#clearsAbsentMembers) assignments.push(...this.#listAbsentMembers(editor, assignments));
    const reason = this.#findErasedElement(editor, assignments) ?? this.#findReprocessedValue(document, assignments);
    if (reason) return { reason };
    for (const assignment of assignments) {
      const { name, value } = assignment;
      const isEmptyMerge = typeof value !== 'string' && value.size === 0 && this.#mergesMembers(name);
      if (!isEmptyMerge || !editor.hasField(name)) editor.assignField(assignment);
    }
    const json = this.#formatDocument(document);
    return { json, isUnchanged: json === storedJson && this.#effects.ids.length === 0 };
  }

  /** Returns a null assignment for each mapped struct member that the stored document has and the row lacks. */
  #listAbsentMembers(editor: DocumentEditor, assignments: Assignment[]): Assignment[] {
    const isMergedObject = ({ name, value }: Assignment) => typeof value !== 'string' && this.#mergesMembers(name);
    const replacedNames = new Set(assignments.flatMap((item) => (isMergedObject(item) ? [] : item.name)));
    const absentMembers: Assignment[] = [];
    // `#types` lists a struct before its members.
    for (const name of this.#types.keys()) {
      if (isCoveredBy(replacedNames, name) || !editor.hasField(name)) continue;
      if (assignments.some((assignment) => `${assignment.name}.`.startsWith(`${name}.`))) continue;
      replacedNames.add(name);
      absentMembers.push({ keys: name.split('.'), name, value: 'null' });
    }
    return absentMembers;
  }

  #hasLiteralDots(objectName: string): boolean {
    if (objectName === '') return hasLiteralDots(this.#mappings);
    // `#mappings` lacks the objects that this run adds.
    const type = this.#types.get(objectName);
    return hasLiteralDots(findMapping(this.#mappings.properties, objectName) ?? (type && getFieldMapping(type)) ?? {});
  }

  /** A struct is merged member by member. A map, a point or any other object-valued type replaces the stored value. */
  #mergesMembers(name: string): boolean {
    const type = this.#types.get(name);
    if (type) return type.kind === 'struct';
    const mapping = findMapping(this.#mappings.properties, name);
    return !mapping || isObjectMapping(mapping);
  }

  /** A member of an array of objects cannot be assigned without replacing the array, which drops its other members. */
  #findErasedElement(editor: DocumentEditor, assignments: Assignment[]): Message | undefined {
    for (const { name } of assignments) {
      if (!name.includes('.')) continue;
      for (const array of editor.findEnclosingArrays(name)) {
        let erasedName: string | undefined;
        forEachScalar(array.json, array.name, (member, json) => {
          if (json !== 'null' && !isCoveredBy(this.#writtenNames, member)) erasedName ??= member;
        });
        if (erasedName) return { code: 'es.row.mergeIntoArray', params: { field: name, erased: erasedName } };
      }
    }
    return undefined;
  }

  #findReprocessedValue(document: JsonObjectNode, assignments: Assignment[]): Message | undefined {
    if (this.#effects.ids.length === 0 || this.#acceptsReprocessing) return undefined;
    const assignedNames = new Set(assignments.map(({ name }) => name));
    const retained = listAssignments(document, () => true).find(
      ({ name, value }) =>
        value !== 'null' && !isCoveredBy(assignedNames, name) && reprocessesField(this.#effects, name),
    );
    const pipelines = this.#effects.ids.join(', ');
    return retained && { code: 'es.row.pipelineReprocesses', params: { field: retained.name, pipelines } };
  }

  /**
   * A pipeline and the removal of vectors parse fractions as doubles, so those that they would round or reformat as text
   * are sent as strings.
   */
  #formatDocument(document: JsonObjectNode): string {
    if (this.#effects.ids.length === 0 && !this.#removesVectors) return formatJsonNode(document);
    const bytes = encodeText(formatJsonNode(this.#quoteTextFractions(document, '')));
    this.#buffer.length = 0;
    quoteLongNumbers(bytes, 0, bytes.length, this.#buffer);
    return decodeText(this.#buffer.getBytes());
  }

  #quoteTextFractions(node: JsonNode, name: string): JsonNode {
    if (typeof node !== 'string') {
      const prefix = name && `${name}.`;
      return new Map([...node].map(([key, value]) => [key, this.#quoteTextFractions(value, prefix + key)]));
    }
    const elements = parseJsonArray(node);
    if (elements)
      return `[${elements.map((element) => formatJsonNode(this.#quoteTextFractions(element, name))).join(',')}]`;
    const mapping = /^-?\d+[.e]/i.test(node) ? findMapping(this.#mappings.properties, name) : undefined;
    return mapping && toLogicalType(mapping).kind === 'string' ? `"${node}"` : node;
  }
}
