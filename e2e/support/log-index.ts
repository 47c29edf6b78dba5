import { callJson } from './http.ts';
import { putDocuments } from './search.ts';

const createRange = (count: number) => Array.from({ length: count }, (_, index) => index);

const createProperties = (type: string, names: string[]) => Object.fromEntries(names.map((name) => [name, { type }]));

/**
 * Creates an index like those of log shippers: camelCase names, objects, arrays that the mapping does not declare, and
 * enough metrics to reach a total of `fields` fields. Two fields are mapped as integers but contain some fractions.
 */
export async function createLogIndex(
  search: { url: string },
  index: string,
  { fields, documents }: { fields: number; documents: number },
): Promise<void> {
  const debugFields = createRange(20).map((fieldIndex) => `probe${fieldIndex}`);
  const groups = createRange(Math.ceil((fields - 36) / 33)).map(
    (group) =>
      [
        `node${group}`,
        createRange(Math.min(33, fields - 36 - group * 33)).map((fieldIndex) => `gauge${fieldIndex}Max`),
      ] as const,
  );
  const properties = {
    '@timestamp': { type: 'date' },
    ...createProperties('keyword', ['clientId', 'tags', 'userAgent', 'zone']),
    ...createProperties('integer', ['cpuLoad', 'diskLoad']),
    message: { type: 'text', fields: { keyword: { type: 'keyword' } } },
    beat: { properties: createProperties('keyword', ['hostname', 'version']) },
    debug: { properties: createProperties('keyword', debugFields) },
    http: {
      properties: {
        request: { properties: createProperties('keyword', ['method', 'referrer', 'urlPath']) },
        response: { properties: createProperties('long', ['bodyBytes', 'statusCode', 'timeMs']) },
      },
    },
    metrics: {
      properties: Object.fromEntries(
        groups.map(([name, gauges]) => [name, { properties: createProperties('long', gauges) }]),
      ),
    },
  };
  const settings = { 'mapping.total_fields.limit': fields * 2, number_of_replicas: 0 };
  await callJson(search, 'PUT', `/${index}`, { settings, mappings: { properties } });

  const createDocument = (rowIndex: number) => ({
    '@timestamp': new Date(Date.UTC(2024, 2, 1, 8, rowIndex)).toISOString(),
    clientId: `client-${rowIndex % 7}`,
    tags: rowIndex % 3 ? ['web', 'canary'] : 'batch',
    userAgent: rowIndex % 4 ? '<b>Firefox</b> 火狐' : '',
    cpuLoad: rowIndex % 10 === 9 ? 3.7 : rowIndex,
    diskLoad: rowIndex % 20 === 7 ? 0.25 : rowIndex,
    message: rowIndex % 5 === 2 ? null : `Request ${rowIndex} was served from the cache in good time`,
    beat: { hostname: `web-${rowIndex % 4}`, ...(rowIndex % 2 === 1 && { version: '8.12.0' }) },
    debug: { probe0: 'on' },
    http: {
      request: { method: 'GET', urlPath: `/orders/${rowIndex}` },
      response: { bodyBytes: 512 * rowIndex, statusCode: 200, timeMs: rowIndex % 90 },
    },
    metrics: Object.fromEntries(
      groups.map(([name, gauges]) => [
        name,
        Object.fromEntries(
          gauges.filter((_, gaugeIndex) => rowIndex % (1 + (gaugeIndex % 8)) === 0).map((gauge) => [gauge, rowIndex]),
        ),
      ]),
    ),
  });
  await putDocuments(
    search,
    index,
    Object.fromEntries(createRange(documents).map((rowIndex) => [`doc-${rowIndex}`, createDocument(rowIndex)])),
  );
}
