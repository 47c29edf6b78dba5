import { expect, test, vi } from 'vitest';
import { getListingKey } from '#renderer/state/catalog-store.ts';
import { buildCatalogNodes } from './catalog-nodes.ts';

vi.mock('#renderer/state/rpc.ts', () => ({}));

const databases = ['hr', 'sales'].map((label) => ({ path: [label], label, kind: 'namespace', expandable: true }));
const tables = [
  ['hr', 'people'],
  ['sales', 'orders'],
  ['sales', 'refunds'],
].map((path) => ({ path, label: path[1], kind: 'table', name: path.join('.') }));

function listRows(filter, namespaceSearch) {
  const listings = new Map([
    [getListingKey('warehouse', []), { entries: databases, visibleCount: 200, namespaceSearch }],
  ]);
  const flatten = (nodes = []) => nodes.flatMap((node) => [node.entry?.label ?? node.kind, ...flatten(node.children)]);
  return flatten(buildCatalogNodes([{ name: 'warehouse' }], listings, filter)[0].children);
}

test.each([
  ['ord', { entries: tables }, ['sales', 'orders']],
  ['nothing', { entries: tables }, ['noMatch']],
  ['', { entries: tables }, ['hr', 'sales']],
  ['ord', {}, ['loading']],
  ['hr', { error: { code: 'net.broken' } }, ['hr', 'error']],
])('the filter %j searches the collapsed databases: %#', (filter, namespaceSearch, expectedRows) => {
  expect(listRows(filter, namespaceSearch)).toEqual(expectedRows);
});
