import { expect, test } from 'vitest';
import { PipelineCatalog } from './pipelines.ts';
import { listUnsupportedFeatures } from './supported-features.ts';

test.each([
  ['delete', ['index.vendor.ttl']],
  ['append', ['index.vendor.ttl', '_vendor', 'card.fields_mask']],
  ['upsert', ['index.vendor.ttl', '_vendor', 'card.fields_mask', 'other.raw.encrypt']],
])('%s reports the unknown features that it depends on', (mode, expected) => {
  const properties = {
    card: { type: 'keyword', ignore_above: 9, fields_mask: true },
    other: { type: 'text', fields: { raw: { type: 'keyword', encrypt: true } } },
    vector: { type: 'knn_vector', method: {} },
  };
  const settings = { 'index.mode': 'standard', 'index.max_result_window': '5', 'index.vendor.ttl': '1d' };
  const writeSchema = { fields: [{ path: ['card'], type: { kind: 'string' } }] };
  expect(listUnsupportedFeatures(mode, writeSchema, { mappings: { _vendor: {}, properties }, settings })).toEqual(
    expected,
  );
});

test.each([
  [{ gsub: { field: 'a' } }, { changedFields: ['a'], nonIdempotentFields: ['a'] }],
  [{ gsub: { field: 'a', target_field: 'b' } }, { changedFields: ['b'], nonIdempotentFields: [] }],
  [{ set: { field: 'a', value: '{{_ingest.timestamp}}' } }, { changedFields: ['a'], nonIdempotentFields: [] }],
  [{ set: { field: 'a', value: 'x{{{ a }}}' } }, { nonIdempotentFields: ['a'] }],
  [{ fingerprint: { fields: ['a'], target_field: 'a' } }, { nonIdempotentFields: ['a'] }],
  [{ fail: { on_failure: [{ remove: { field: ['a', 'b'] } }] } }, { changedFields: ['a', 'b'], isOpaque: false }],
  [{ pipeline: { name: 'inner' } }, { ids: ['outer', 'inner'], changedFields: ['c'] }],
  [{ pipeline: { name: '{{kind}}' } }, { isOpaque: true }],
  [{ set: { field: '_index', value: 'other' } }, { isOpaque: true }],
  [{ remove: { keep: ['a'] } }, { isOpaque: true }],
  [{ script: { source: '' } }, { isOpaque: true }],
])('the processor %j has the effects %j', async (processor, expected) => {
  const pipelines = { outer: { processors: [processor] }, inner: { processors: [{ trim: { field: 'c' } }] } };
  const catalog = new PipelineCatalog({ requestJson: () => Promise.resolve(pipelines) });
  expect(await catalog.getEffects(['outer'])).toMatchObject(expected);
});

test('a _source that its mode disables is unsupported', () => {
  const body = { mappings: { _source: { mode: 'disabled' } }, settings: { 'index.mapping.source.mode': 'DISABLED' } };
  expect(listUnsupportedFeatures('append', { fields: [] }, body)).toEqual([
    'index.mapping.source.mode=DISABLED',
    '_source.mode=disabled',
  ]);
});
