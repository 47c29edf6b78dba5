import { expect, test } from 'vitest';
import { checkSyntheticSource } from './synthetic-source.ts';

const tags = { kind: 'array', element: { kind: 'string' } };
const fields = [
  { path: ['name'], type: { kind: 'string' } },
  { path: ['tags'], type: tags },
  { path: ['order'], type: { kind: 'struct', members: [{ name: 'price', type: { kind: 'decimal' } }] } },
];
const synthetic = { 'index.mapping.source.mode': 'synthetic' };
const retained = { synthetic_source_keep: 'all' };

test.each([
  [{}, {}, []],
  [synthetic, {}, [['blocked', 'tags, order.price']]],
  [{ 'index.mode': 'logsdb' }, {}, [['blocked', 'order.price']]],
  [synthetic, { tags: retained, order: retained }, [['note', undefined]]],
])('with the settings %j and the properties %j, only changed fields block', (settings, properties, expected) => {
  const findings = checkSyntheticSource({ fields }, { name: 'docs', mappings: { properties }, settings, aliases: {} });
  expect(findings.map(({ severity, message }) => [severity, message.params.fields])).toEqual(expected);
});
