import { afterAll, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { createTable, deleteRow, dropHBaseTables, putRows, scanCells } from '../support/hbase.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments, putDocuments } from '../support/search.ts';
import { addDocuments, createCollection } from '../support/solr.ts';
import { checkSyncRounds, createFileSource, SYNC_SEEDS } from './sync.fixture.ts';

const [search, solr, hbase] = await Promise.all([getServer('es8'), getServer('solr'), getServer('hbase')]);
const names = createScratchNames({ search, solr });
afterAll(() => Promise.all([names.cleanUp(), dropHBaseTables(hbase, names.getName(''))]));

const ROUND_COUNT = 4;
const SOLR_FIELDS = Object.entries({ k: 'plong', name: 'string', n: 'plong', note: 'string' }).map(([name, type]) => ({
  name,
  type,
}));

const toRecord = ({ name = null, n, note }, version) => ({ values: { name, n }, note, version });

async function deleteDocuments(index, ids) {
  const body = ids.map((_id) => `${JSON.stringify({ delete: { _id } })}\n`).join('');
  if (body) await callJson(search, 'POST', `/${index}/_bulk?refresh=true`, body);
}

/** Splits `edits` into the documents to write and the ids to delete. */
function groupEdits(edits) {
  const entries = Object.entries(edits);
  return {
    documents: entries.flatMap(([id, fields]) => (fields ? [[id, { k: Number(id), ...fields }]] : [])),
    deletedIds: entries.flatMap(([id, fields]) => (fields ? [] : id)),
  };
}

test.each(SYNC_SEEDS)('seed %i: a sync makes an index equal to a file', async (seed) => {
  const index = names.getName(`target${seed}`);
  const target = {
    server: search,
    buildSpec: (url) => ({ elasticsearch: url, index }),
    async readRecords() {
      const { hits } = await callJson(
        search,
        'GET',
        `/${index}/_search?size=1000&version=true&ignore_unavailable=true`,
      );
      return Object.fromEntries(hits.hits.map((hit) => [hit._id, toRecord(hit._source, hit._version)]));
    },
    async editRecords(edits) {
      const { documents, deletedIds } = groupEdits(edits);
      await putDocuments(search, index, Object.fromEntries(documents));
      await deleteDocuments(index, deletedIds);
    },
  };
  await checkSyncRounds({ seed, roundCount: ROUND_COUNT, source: createFileSource(), target });
});

test.each(SYNC_SEEDS)('seed %i: a sync makes a Solr collection equal to an index', async (seed) => {
  const [index, collection] = [names.getName(`source${seed}`), names.getName(`target${seed}`)];
  await createCollection(solr, collection, { fields: SOLR_FIELDS });
  await callJson(search, 'PUT', `/${index}`, { mappings: { properties: { name: { type: 'keyword' } } } });
  const source = {
    from: { elasticsearch: search.url, index },
    async writeRows(rows) {
      await deleteDocuments(index, Object.keys(await fetchDocuments(search, index)));
      await putDocuments(search, index, Object.fromEntries(rows.map((row) => [row.k, row])));
    },
  };
  const target = {
    server: solr,
    buildSpec: (url) => ({ solr: url, collection }),
    async readRecords() {
      const { response } = await callJson(solr, 'GET', `/${collection}/select?q=*:*&rows=1000`);
      return Object.fromEntries(response.docs.map((document) => [document.id, toRecord(document, document._version_)]));
    },
    async editRecords(edits) {
      const { documents, deletedIds } = groupEdits(edits);
      await callJson(solr, 'POST', `/${collection}/update`, { delete: deletedIds });
      await addDocuments(
        solr,
        collection,
        documents.map(([id, fields]) => ({ id, ...fields })),
      );
    },
  };
  await checkSyncRounds({ seed: seed + 1000, roundCount: ROUND_COUNT, source, target });
});

test.each(SYNC_SEEDS)('seed %i: a sync makes an HBase table equal to a Solr collection', async (seed) => {
  const [collection, table] = [names.getName(`source${seed}`), names.getName(`target${seed}`)];
  await Promise.all([createCollection(solr, collection, { fields: SOLR_FIELDS }), createTable(hbase, table, ['d'])]);
  const source = {
    from: { solr: solr.url, collection },
    async writeRows(rows) {
      await callJson(solr, 'POST', `/${collection}/update`, { delete: { query: '*:*' } });
      await addDocuments(
        solr,
        collection,
        rows.map((row) => ({ id: String(row.k), ...row })),
      );
    },
  };
  const target = {
    server: hbase,
    deletesCells: true,
    // The job's integer key can produce neither of these, and the first decodes to the key of another row.
    formatStrayKey: (round) => (round % 2 === 1 ? `00${round}` : `stray${round}`),
    buildSpec: (url) => ({ hbase: url, table, family: 'd' }),
    async readRecords() {
      const cellsByKey = Map.groupBy(await scanCells(hbase, table), ({ key }) => key.toString());
      const toEntry = ([key, cells]) => {
        const fields = Object.fromEntries(cells.map(({ column, value }) => [column.slice(2), value.toString()]));
        const version = cells.map(({ timestamp }) => timestamp);
        const record = toRecord({ ...fields, n: Number(fields.n) }, version);
        return [key, fields.n === undefined && fields.name === undefined ? { note: fields.note } : record];
      };
      return Object.fromEntries([...cellsByKey].map(toEntry));
    },
    async editRecords(edits) {
      const cells = await scanCells(hbase, table);
      const timestamp = cells.reduce((max, cell) => (cell.timestamp > max ? cell.timestamp : max), 0n);
      for (const [key, fields] of Object.entries(edits)) {
        await deleteRow(hbase, table, key, timestamp);
        const entries = Object.entries(fields ?? {}).flatMap(([name, value]) =>
          value === null ? [] : [[`d:${name}`, String(value)]],
        );
        if (fields) await putRows(hbase, table, [[key, Object.fromEntries(entries)]]);
      }
    },
  };
  await checkSyncRounds({ seed: seed + 2000, roundCount: ROUND_COUNT, source, target });
});
