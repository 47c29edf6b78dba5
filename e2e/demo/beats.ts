import { callJson } from '../support/http.ts';
import { putDocuments } from '../support/search.ts';
import { createSeededRandom } from './seeded-random.ts';

const DAYS = ['2026-03-28', '2026-03-29', '2026-03-30'];
const EVENTS_PER_DAY = 3000;

const keyword = { type: 'keyword' };
const createObjectMapping = (properties: object) => ({ properties });

const MAPPINGS = createObjectMapping({
  '@timestamp': { type: 'date' },
  message: { type: 'text' },
  beat: createObjectMapping({ hostname: keyword, version: keyword }),
  clientIp: { type: 'ip' },
  http: createObjectMapping({ method: keyword, statusCode: { type: 'short' }, bytes: { type: 'long' } }),
  url: createObjectMapping({ path: keyword }),
  durationMs: { type: 'double' },
  geo: createObjectMapping({ city: keyword, location: { type: 'geo_point' } }),
  tags: keyword,
});

const LOCATIONS = [
  { city: '上海', location: { lat: 31.23, lon: 121.47 } },
  { city: 'München', location: { lat: 48.14, lon: 11.58 } },
  { city: 'Boston', location: { lat: 42.36, lon: -71.06 } },
];

/** Creates daily indices of web access logs, in the format that Filebeat writes. */
export async function loadBeatsIndices(search: { url: string }): Promise<void> {
  for (const [seed, day] of DAYS.entries()) {
    const index = `filebeat-${day.replaceAll('-', '.')}`;
    await callJson(search, 'DELETE', `/${index}?ignore_unavailable=true`);
    await callJson(search, 'PUT', `/${index}`, { settings: { number_of_replicas: 0 }, mappings: MAPPINGS });
    await putDocuments(search, index, Object.fromEntries(generateEvents(day, seed)));
  }
}

function* generateEvents(day: string, seed: number): Iterable<[string, object]> {
  const { nextInt, pickElement } = createSeededRandom(seed);
  for (let index = 0; index < EVENTS_PER_DAY; index++) {
    const clientIp = `${pickElement(['192.0.2', '198.51.100', '203.0.113'])}.${1 + nextInt(254)}`;
    const path = pickElement(['/', '/cart', '/checkout', '/search', `/products/${nextInt(500)}`]);
    const http = {
      method: path === '/checkout' ? 'POST' : 'GET',
      statusCode: pickElement([200, 200, 200, 200, 302, 404, 500]),
      bytes: nextInt(90_000),
    };
    const event = {
      '@timestamp': new Date(Date.parse(day) + index * 28_800 + nextInt(28_800)),
      message: `${clientIp} - - "${http.method} ${path} HTTP/1.1" ${http.statusCode} ${http.bytes}`,
      beat: { hostname: `web-0${1 + nextInt(4)}`, version: '6.8.23' },
      clientIp,
      http,
      url: { path },
      durationMs: nextInt(40_000) / 100,
      ...(nextInt(5) > 0 && { geo: pickElement(LOCATIONS) }),
      tags: http.statusCode === 500 ? ['nginx', 'alert'] : ['nginx'],
    };
    yield [`${day}-${index}`, event];
  }
}
