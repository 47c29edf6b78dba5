import { expect, test } from 'vitest';
import { listUnsupportedProcessors, resolveUpdateChain } from './update-chain.ts';

/** The named processors of the `_default` config set that Solr ships. */
const DEFAULT_PROCESSORS = Object.entries({
  uuid: 'UUIDUpdate',
  'remove-blank': 'RemoveBlankFieldUpdate',
  'field-name-mutating': 'FieldNameMutatingUpdate',
  'max-fields': 'NumFieldLimitingUpdateRequest',
  'parse-boolean': 'ParseBooleanFieldUpdate',
  'parse-long': 'ParseLongFieldUpdate',
  'parse-double': 'ParseDoubleFieldUpdate',
  'parse-date': 'ParseDateFieldUpdate',
  'add-schema-fields': 'AddSchemaFieldsUpdate',
}).map(([name, prefix]) => ({ name, class: `solr.${prefix}ProcessorFactory` }));

const createConfig = (chainAttributes = {}) => ({
  updateProcessor: Object.fromEntries(DEFAULT_PROCESSORS.map((processor) => [processor.name, processor])),
  updateRequestProcessorChain: [
    {
      name: 'schemaless',
      default: 'true',
      processor: DEFAULT_PROCESSORS.map(({ name }) => name).join(),
      '': ['Log', 'Distributed', 'Run'].map((prefix) => ({ class: `solr.${prefix}UpdateProcessorFactory` })),
      ...chainAttributes,
    },
  ],
});

test('the default schemaless chain is bypassed only while /update uses it', () => {
  const disabled = createConfig({ default: 'false' });
  const selected = { ...disabled, initParams: [{ path: '/update/**', defaults: { 'update.chain': 'schemaless' } }] };
  expect([createConfig(), disabled, selected].map((config) => resolveUpdateChain(config).kind)).toEqual([
    'schemaless',
    'plain',
    'schemaless',
  ]);
});

test('an unknown post-processor makes the chain custom and unsupported', () => {
  const chain = resolveUpdateChain(createConfig({ 'post-processor': 'script' }));
  expect(chain).toMatchObject({ kind: 'custom', isBypassable: false });
  expect(listUnsupportedProcessors(chain)).toEqual(['script']);
});

test('a chain that cannot be read is not bypassed', () => {
  expect(resolveUpdateChain(undefined).kind).toBe('unreadable');
});
