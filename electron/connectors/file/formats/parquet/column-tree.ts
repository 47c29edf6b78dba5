import type { SchemaElement } from 'hyparquet';
import { isNested, type LogicalType, type Member } from '#shared/model/logical-type.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import {
  forEachElement,
  forEachMember,
  NULL_START,
  QUOTE,
  readString,
  unescapeString,
} from '#shared/values/json-scan.ts';
import { selectValueEncoder } from './encode-values.ts';

/** The entries of a physical column that have not been written yet. Each level is one byte. */
export interface LeafBuffer {
  type: LogicalType;
  element: SchemaElement;
  path: string[];
  maxDefinitionLevel: number;
  maxRepetitionLevel: number;
  repetitionLevels: ByteWriter;
  definitionLevels: ByteWriter;
  values: ByteWriter;
}

/** Splits a value into the entries of its leaves. */
export interface Shredder {
  leaves: LeafBuffer[];
  /** Adds the canonical text in `bytes[start..end)`. */
  addValue(bytes: Uint8Array, start: number, end: number, repetitionLevel: number): void;
  /** Adds a value inside a nested value, which is JSON and may be `null`. */
  addJson(bytes: Uint8Array, start: number, end: number, repetitionLevel: number): void;
  addNull(repetitionLevel: number): void;
}

/** A field's position in the schema, with the levels at which it has a value. */
interface Position {
  path: string[];
  definitionLevel: number;
  repetitionLevel: number;
}

function addLevels(leaves: LeafBuffer[], repetitionLevel: number, definitionLevel: number): void {
  for (const leaf of leaves) {
    if (leaf.maxRepetitionLevel > 0) leaf.repetitionLevels.writeByte(repetitionLevel);
    leaf.definitionLevels.writeByte(definitionLevel);
  }
}

/** Builds the Parquet schema of `columns`, with standard three-level lists, and a shredder for each column. */
export function buildColumnTree(columns: Member[]): { schema: SchemaElement[]; shredders: Shredder[] } {
  const schema: SchemaElement[] = [{ name: 'schema', num_children: columns.length }];
  const scratch = new ByteWriter();

  /** Appends `element` to `schema`, and returns its position. */
  function addElement(parent: Position, element: SchemaElement): Position {
    schema.push(element);
    return {
      path: [...parent.path, element.name],
      definitionLevel: parent.definitionLevel + (element.repetition_type === 'REQUIRED' ? 0 : 1),
      repetitionLevel: parent.repetitionLevel + (element.repetition_type === 'REPEATED' ? 1 : 0),
    };
  }

  function buildLeaf(parent: Position, type: LogicalType, field: SchemaElement): Pick<Shredder, 'leaves' | 'addValue'> {
    const { element: physicalType, encodeValue } = selectValueEncoder(type);
    const element = { ...field, ...physicalType };
    const {
      path,
      definitionLevel: maxDefinitionLevel,
      repetitionLevel: maxRepetitionLevel,
    } = addElement(parent, element);
    const buffers = {
      repetitionLevels: new ByteWriter(),
      definitionLevels: new ByteWriter(),
      values: new ByteWriter(),
    };
    const leaves = [{ type, element, path, maxDefinitionLevel, maxRepetitionLevel, ...buffers }];
    return {
      leaves,
      addValue(bytes, start, end, repetitionLevel) {
        addLevels(leaves, repetitionLevel, maxDefinitionLevel);
        encodeValue(bytes, start, end, buffers.values);
      },
    };
  }

  function buildStruct(
    parent: Position,
    members: Member[],
    field: SchemaElement,
  ): Pick<Shredder, 'leaves' | 'addValue'> {
    const position = addElement(parent, { ...field, num_children: members.length });
    const children = new Map(
      members.map((member) => [member.name, { shredder: buildField(position, member), lastValueId: 0 }]),
    );
    let valueId = 0;
    return {
      leaves: [...children.values()].flatMap(({ shredder }) => shredder.leaves),
      addValue(bytes, start, _end, repetitionLevel) {
        valueId++;
        forEachMember(bytes, start, (keyStart, keyEnd, valueStart, valueEnd) => {
          const name = readString(bytes, keyStart, keyEnd);
          const child = children.get(name);
          if (!child || child.lastValueId === valueId)
            throw new TypeError(`The struct member ${name} is unknown or repeated`);
          child.lastValueId = valueId;
          child.shredder.addJson(bytes, valueStart, valueEnd, repetitionLevel);
        });
        for (const child of children.values())
          if (child.lastValueId !== valueId) child.shredder.addNull(repetitionLevel);
      },
    };
  }

  /** Builds a map if `keyType` is defined, and otherwise a list. */
  function buildRepeated(
    parent: Position,
    keyType: LogicalType | undefined,
    type: LogicalType,
    field: SchemaElement,
  ): Pick<Shredder, 'leaves' | 'addValue'> {
    const annotation = keyType ? 'MAP' : 'LIST';
    const group = addElement(parent, {
      ...field,
      num_children: 1,
      converted_type: annotation,
      logical_type: { type: annotation },
    });
    const entry = addElement(group, {
      name: keyType ? 'key_value' : 'list',
      repetition_type: 'REPEATED',
      num_children: keyType ? 2 : 1,
    });
    const key = keyType && buildField(entry, { name: 'key', type: keyType }, 'REQUIRED');
    const element = buildField(entry, { name: key ? 'value' : 'element', type });
    const leaves = [...(key?.leaves ?? []), ...element.leaves];
    return {
      leaves,
      addValue(bytes, start, _end, firstLevel) {
        let repetitionLevel = firstLevel;
        const addEntry = (valueStart: number, valueEnd: number) => {
          element.addJson(bytes, valueStart, valueEnd, repetitionLevel);
          repetitionLevel = entry.repetitionLevel;
        };
        if (!key) forEachElement(bytes, start, addEntry);
        else
          forEachMember(bytes, start, (keyStart, keyEnd, valueStart, valueEnd) => {
            key.addJson(bytes, keyStart, keyEnd, repetitionLevel);
            addEntry(valueStart, valueEnd);
          });
        if (repetitionLevel === firstLevel) addLevels(leaves, firstLevel, group.definitionLevel);
      },
    };
  }

  function buildContent(
    parent: Position,
    type: LogicalType,
    field: SchemaElement,
  ): Pick<Shredder, 'leaves' | 'addValue'> {
    if (type.kind === 'array') return buildRepeated(parent, undefined, type.element, field);
    if (type.kind === 'map') return buildRepeated(parent, type.key, type.value, field);
    // A group needs at least one column, so an empty struct is JSON text.
    if (type.kind === 'struct' && type.members.length > 0) return buildStruct(parent, type.members, field);
    return buildLeaf(parent, type, field);
  }

  function buildField(
    parent: Position,
    { name, type }: Member,
    repetition: 'OPTIONAL' | 'REQUIRED' = 'OPTIONAL',
  ): Shredder {
    const { leaves, addValue } = buildContent(parent, type, { name, repetition_type: repetition });
    const addNull = (repetitionLevel: number) => addLevels(leaves, repetitionLevel, parent.definitionLevel);
    const isJson = isNested(type);
    return {
      leaves,
      addValue,
      addNull,
      addJson(bytes, start, end, repetitionLevel) {
        if (bytes[start] === NULL_START) return addNull(repetitionLevel);
        if (isJson || bytes[start] !== QUOTE) return addValue(bytes, start, end, repetitionLevel);
        scratch.length = 0;
        unescapeString(bytes, start, end, scratch);
        addValue(scratch.buffer, 0, scratch.length, repetitionLevel);
      },
    };
  }

  const root = { path: [], definitionLevel: 0, repetitionLevel: 0 };
  return { schema, shredders: columns.map((column) => buildField(root, column)) };
}
