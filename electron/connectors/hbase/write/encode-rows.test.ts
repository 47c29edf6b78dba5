import { expect, test } from 'vitest';
import { STRING } from '#shared/connectors/hbase/cell-types.ts';
import { createColumn } from '#shared/model/batch.ts';
import { createRowEncoder } from './encode-rows.ts';

const createField = (name, type = STRING) => ({ path: [name], from: name, type, nulls: 'auto' });

test('rejects a row whose map entry conflicts with the cell of another field', () => {
  const mapField = createField('f:', { kind: 'map', key: STRING, value: STRING });
  const writeSchema = { key: [createField(':key')], fields: [createField('f:a'), createField('g:b'), mapField] };
  const [key, cells, maps] = [
    ['1', '2', '3'],
    ['x', 'x', 'x'],
    ['{"a":"y"}', '{"a":"x","ab":"y","b":"y"}', '{"a":null}'],
  ].map((texts) => createColumn(texts));
  const { rows, rejected } = createRowEncoder(writeSchema, 1)(
    { keyParts: [key], columns: [cells, cells, maps] },
    Uint32Array.of(0, 1, 2),
  );
  expect(rows).toEqual([1]);
  expect(rejected.map(({ field, reason }) => [field, reason.code])).toEqual(
    Array(2).fill(['f:', 'hbase.takenQualifier']),
  );
});
