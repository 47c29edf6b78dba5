import { describe, expect, test } from 'vitest';
import { parseOrigins, serializeOrigins } from '#shared/formats/origins.ts';
import { serializeObject } from '#shared/formats/stored-object.ts';
import { readIndexMarker, withIndexMarker } from '#electron/connectors/elasticsearch/index-marker.ts';
import * as elasticsearchSplits from '#electron/connectors/elasticsearch/read/split-schema.ts';
import { SearchTarget } from '#electron/connectors/elasticsearch/write/target.ts';
import * as hbaseSplits from '#electron/connectors/hbase/read/split-schema.ts';
import {
  createOriginsConfiguration,
  readOrigins as readHBaseOrigins,
} from '#electron/connectors/hbase/stored-origins.ts';
import { HBaseTarget } from '#electron/connectors/hbase/write/target.ts';
import { decodeOriginProperties } from '#electron/connectors/hive/origins-properties.ts';
import * as hiveSplits from '#electron/connectors/hive/read/split-schema.ts';
import { HiveTarget } from '#electron/connectors/hive/write/target.ts';
import { readOrigins as readSolrOrigins } from '#electron/connectors/solr/origins-property.ts';
import * as solrSplits from '#electron/connectors/solr/read/split-schema.ts';
import { undoEntrySchema } from '#electron/connectors/solr/write/state-schema.ts';
import { SolrTarget } from '#electron/connectors/solr/write/target.ts';
import { listGoldenFiles, readGoldenJson, readGoldenRuns } from './golden.fixture.ts';
import { parseWriterState, serializeWriterState } from './writer-state.ts';

const TARGETS = {
  hive: new HiveTarget(),
  elasticsearch: new SearchTarget(),
  solr: new SolrTarget(),
  hbase: new HBaseTarget(),
};
const SPLIT_SCHEMAS = { hive: hiveSplits, elasticsearch: elasticsearchSplits, solr: solrSplits, hbase: hbaseSplits };

const rewriteValue = (schema, stored) => serializeObject(schema, schema.parse(stored));
const rewriteJournal = (store, stored) =>
  serializeWriterState(TARGETS[store], parseWriterState(TARGETS[store], stored, 'run.json'));

describe.each(Object.keys(TARGETS))('%s', (store) => {
  test('the journal of an interrupted run is written again with the same keys and values', () => {
    for (const { writer } of readGoldenRuns(`interrupted-to-${store}*`))
      expect(rewriteJournal(store, writer)).toEqual(writer);
  });

  test('a newer or damaged journal causes an error', () => {
    expect(() => rewriteJournal(store, { version: 2 })).toThrow(TARGETS[store].newerStateCode ?? 'store.newer');
    expect(() => rewriteJournal(store, { version: 1, created: 'yes' })).toThrow('store.damaged');
  });

  test('split definitions and read positions are written again with the same keys and values', () => {
    const { splitDefinitionSchema, positionSchema } = SPLIT_SCHEMAS[store];
    const splits = readGoldenRuns('interrupted-*')
      .filter(({ job }) => job.from.store === store)
      .flatMap(({ checkpoint }) => checkpoint.splits);
    expect(splits).not.toEqual([]);
    for (const { split, position } of splits) {
      expect(rewriteValue(splitDefinitionSchema, split.definition)).toEqual(split.definition);
      if (positionSchema) expect(rewriteValue(positionSchema.optional(), position)).toEqual(position);
    }
  });
});

test('the journal and the undo log of an in-place replace in Solr are written again unchanged', () => {
  const journal = { inPlace: { before: 3, lastOldVersion: '1822000000000000001' } };
  expect(rewriteJournal('solr', journal)).toEqual(journal);
  for (const entry of [
    { kind: 'before', ids: ['a'], documents: [{ id: 'a' }], maxVersion: '2', requestBody: '[{"id":"a"}]' },
    { kind: 'after', versions: [['a', '1']] },
  ])
    expect(rewriteValue(undoEntrySchema, entry)).toEqual(entry);
});

test('a Hive journal with uploaded rows and a commit is written again unchanged', () => {
  const journal = {
    ...readGoldenRuns('interrupted-to-hive-sql')[0].writer,
    ...JSON.parse(`{
      "bins": [{ "table": "t", "form": "json", "ready": true, "sealed": true, "handed": false }],
      "ledger": { "attempt": 1, "landed": [[1, 3]], "streams": [{ "split": "all", "rows": 5 }, { "split": null, "rows": 1 }] },
      "survey": { "touched": [["a"]], "before": 2, "emptied": [], "merge": { "repeatsKeys": false, "skipped": 0, "overwritten": 1 } },
      "publishingIn": "session",
      "committed": { "published": 5, "skipped": 0, "overwritten": 1 }
    }`),
  };
  expect(rewriteJournal('hive', journal)).toEqual(journal);
});

test('a journal after version 1 stores its version', () => {
  const format = { stateSchema: TARGETS.solr.stateSchema, stateVersion: 2 };
  const stored = serializeWriterState(format, { created: true });
  expect(stored).toEqual({ created: true, version: 2 });
  expect(parseWriterState(format, stored, 'run.json')).toEqual({ created: true });
});

describe('origins on a server', () => {
  /** The run that created the dataset stored the same origins in its mapping. */
  function expectRecordedOrigins(store, origins) {
    const [name] = listGoldenFiles(`completed-to-${store}/runs/*/mapping.json`);
    expect(JSON.parse(serializeOrigins(origins))).toEqual(readGoldenJson(name)['layout']['origins']);
  }

  test('hive', () => {
    expectRecordedOrigins('hive', decodeOriginProperties(readGoldenJson('origins/hive.json'), 'copy'));
  });

  test('elasticsearch', () => {
    const [{ mappings }] = Object.values(readGoldenJson('origins/elasticsearch.json'));
    const marker = readIndexMarker(mappings);
    expectRecordedOrigins('elasticsearch', parseOrigins(marker.origins, 'copy'));
    expect(withIndexMarker({}, marker)).toEqual(mappings._meta);
  });

  test('solr', async () => {
    const api = { getOptional: async () => readGoldenJson('origins/solr.json') };
    expectRecordedOrigins('solr', await readSolrOrigins(api, 'copy'));
  });

  test('hbase', () => {
    // Thrift field ids: the table's families, and a family's configuration.
    const configuration = readGoldenJson('origins/hbase.json').descriptor[2][0][3];
    const origins = readHBaseOrigins([{ configuration }], 'copy');
    expectRecordedOrigins('hbase', origins);
    expect(Object.keys(createOriginsConfiguration(origins))).toEqual(Object.keys(configuration));
  });
});
