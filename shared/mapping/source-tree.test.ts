import { expect, test } from 'vitest';
import { SourceTree } from './source-tree.ts';

test('a field that one job assumed is not in the tree of the next job', () => {
  const schema = { store: 'elasticsearch', document: '_source', fields: [{ name: 'a', type: { kind: 'string' } }] };
  const first = SourceTree.fromSchema(schema);
  expect(SourceTree.fromSchema(schema)).toBe(first);
  expect(first.assumeField('b').name).toBe('b');
  expect(SourceTree.fromSchema(schema).findByName('b')).toBeUndefined();
});
