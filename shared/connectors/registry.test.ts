import { expect, test } from 'vitest';
import { detectUrlStore } from './connection-url.ts';
import {
  connectorDefinitions,
  getConnectionDefinition,
  SERVER_STORE_KINDS,
  STORE_KINDS,
  storeMessages,
} from './registry.ts';

test.each(STORE_KINDS)('the definition of %s names its own store, and only keys of its settings', (store) => {
  const { dialect, dataset, source, target } = connectorDefinitions[store];
  const sourceKeys = [dataset.nameKey, source.queryKey, source.predicateKey, ...(source.projectionKeys ?? [])];
  const targetKeys = [dataset.nameKey, target.partitionColumnsKey];
  expect(dialect.store).toBe(store);
  expect(sourceKeys.filter((key) => key && !(key in source.settings.shape))).toEqual([]);
  expect(targetKeys.filter((key) => key && !(key in target.settings.shape))).toEqual([]);
  expect(source.queryKey === undefined).toBe(dialect.capabilities.queryLanguage === 'none');
});

test.each(SERVER_STORE_KINDS)('the example URL of %s is detected as that store', (store) => {
  expect(detectUrlStore(getConnectionDefinition(store).exampleUrl)).toBe(store);
});

test('no two stores define the same message code', () => {
  const codes = STORE_KINDS.flatMap((store) => Object.keys(connectorDefinitions[store].messages));
  expect(Object.keys(storeMessages)).toEqual(codes);
});
