import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readBase64, writeBase64 } from './base64.ts';
import { ByteWriter, decodeText, encodeText } from './bytes.ts';
import { InvalidValueError } from './cast.ts';
import { compileCast } from './compile-cast.ts';
import { formatFloat32 } from './numbers.ts';
import { getTruncationLoss } from './row-losses.ts';
import { getStoredPrecision } from './time-format.ts';
import { dependsOnTimeZone } from './time-zone-dependency.ts';

const PROPERTY_OPTIONS = { seed: 20_270_104, numRuns: 500 };
const TEXT = { kind: 'string' };
const JSON_TYPE = { kind: 'json' };
const createIntegerType = (bits, unsigned = false) => ({ kind: 'integer', bits, unsigned });
const createFloatType = (bits, attributes = {}) => ({ kind: 'float', bits, ...attributes });
const createDecimalType = (precision, scale) => ({ kind: 'decimal', precision, scale });
const createInstantType = (...formats) => ({ kind: 'instant', ...(formats.length > 0 && { formats }) });
const [DATE, TIMESTAMP] = [{ kind: 'date' }, { kind: 'timestamp' }];
const dates = fc.date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });

/** Returns the converted text, null for NULL, or `!` followed by the error code. */
function castText(text, from, to, options = {}) {
  const bytes = encodeText(`..${text}9"`);
  const out = new ByteWriter(1);
  try {
    return compileCast(from, to, { form: 'text', timezone: 'UTC', ...options })(bytes, 2, bytes.length - 2, out)
      ? decodeText(out.getBytes())
      : null;
  } catch (error) {
    if (error instanceof InvalidValueError) return `!${error.reason.code.replace('value.', '')}`;
    throw error;
  }
}

describe('numbers', () => {
  test.each([
    ['12', createIntegerType(32), '12'],
    [' +012.0 ', createIntegerType(32), '12'],
    ['-0', createIntegerType(8), '0'],
    ['1.2e3', createIntegerType(16), '1200'],
    ['', createIntegerType(32), null],
    ['3.7', createIntegerType(64), '!not-whole'],
    ['3000000000', createIntegerType(32), '!out-of-range'],
    ['-1', createIntegerType(64, true), '!out-of-range'],
    ['1e999999999', createIntegerType(64), '!out-of-range'],
    ['1,000', createIntegerType(64), '!not-number'],
    ['-.5', createDecimalType(1, 1), '-0.5'],
    ['0', createDecimalType(4, 4), '0.0000'],
    ['0.12345', createDecimalType(20, 4), '!too-precise'],
    ['100', createDecimalType(4, 2), '!out-of-range'],
    ['9007199254740993', createFloatType(64), '!too-precise'],
    ['0.10000000000000001', createFloatType(64), '0.1'],
    ['3481728.2', createFloatType(32), '3481728.3'],
    ['0.123456789', createFloatType(32), '!too-precise'],
    ['16777217', createFloatType(32), '!too-precise'],
    ['1e-400', createFloatType(64), '!out-of-range'],
    ['NaN', createFloatType(64), 'NaN'],
    ['NaN', createFloatType(64, { finite: true }), '!out-of-range'],
    ['70000', createFloatType(64, { preservesDigits: true, max: 65_504 }), '!out-of-range'],
    ['TRUE', { kind: 'boolean' }, 'true'],
    ['2', { kind: 'boolean' }, '!not-boolean'],
  ])('casts %j to %j as %j', (text, type, expected) => expect(castText(text, TEXT, type)).toBe(expected));

  test('an integer is converted exactly or rejected', async () => {
    await fc.assert(
      fc.property(
        fc.constantFrom(8, 16, 32, 64),
        fc.integer({ min: 1, max: 66 }),
        fc.bigInt(),
        (bits, width, unboundedValue) => {
          const value = BigInt.asIntN(width, unboundedValue);
          expect(castText(String(value), TEXT, createIntegerType(bits))).toBe(
            BigInt.asIntN(bits, value) === value ? String(value) : '!out-of-range',
          );
        },
      ),
      PROPERTY_OPTIONS,
    );
  });

  test('every double and float round-trips through text', async () => {
    await fc.assert(
      fc.property(fc.double({ noNaN: true }), fc.float({ noNaN: true }), (double, single) => {
        expect(Number(castText(String(double), TEXT, createFloatType(64))) === double).toBe(true);
        expect(Math.fround(Number(castText(formatFloat32(single), TEXT, createFloatType(32))))).toBe(single);
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe('times', () => {
  const elasticsearchDate = createInstantType('strict_date_optional_time', 'epoch_millis');
  test.each([
    ['2024-05-01T08:00', elasticsearchDate, TIMESTAMP, 'UTC', '2024-05-01 08:00:00'],
    ['2024-05-01T16:00:00+08:00', elasticsearchDate, TIMESTAMP, 'UTC', '2024-05-01 08:00:00'],
    ['1714550400000', elasticsearchDate, TIMESTAMP, 'GMT+8', '2024-05-01 16:00:00'],
    ['-1.5', createInstantType('epoch_second'), TIMESTAMP, 'UTC', '1969-12-31 23:59:58.5'],
    ['2024-01-20T09:00:00.123456789-05:00', elasticsearchDate, TIMESTAMP, 'UTC', '2024-01-20 14:00:00.123456789'],
    [
      '10/Oct/2024:13:55:36 -0700',
      createInstantType('dd/MMM/yyyy:HH:mm:ss Z'),
      createInstantType(),
      'UTC',
      '2024-10-10T20:55:36Z',
    ],
    ['2025-W01-1', createInstantType('week_date'), DATE, 'America/Denver', '2024-12-30'],
    ['2024-03-01 00:30:00', TIMESTAMP, createInstantType(), 'Asia/Shanghai', '2024-02-29T16:30:00Z'],
    ['2024-03-01 00:30:00', TIMESTAMP, createInstantType('epoch_millis'), 'Asia/Shanghai', '1709224200000'],
    ['2024-03-10 02:30:00', TIMESTAMP, createInstantType(), 'America/Denver', '!skipped-time'],
    ['2024-11-03 01:30:00', TIMESTAMP, createInstantType(), 'America/Denver', '2024-11-03T07:30:00Z'],
    ['2024-03-01', DATE, elasticsearchDate, 'America/Denver', '2024-03-01'],
    ['2024-03-01', DATE, createInstantType('basic_date'), 'Asia/Shanghai', '20240301'],
    ['2024-03-01', DATE, TIMESTAMP, 'America/Denver', '2024-03-01 00:00:00'],
    ['2024-05-01 08:00:00.123456', TIMESTAMP, { kind: 'instant', digits: 3 }, 'UTC', '2024-05-01T08:00:00.123Z'],
    [
      '2024-05-01 08:00:00.5',
      TIMESTAMP,
      createInstantType('yyyy-MM-dd HH:mm:ss', 'epoch_millis'),
      'UTC',
      '1714550400500',
    ],
    ['1999-01-01', DATE, createInstantType('yy.MM.dd'), 'UTC', '!no-spelling'],
    ['2024-05-01 08:00:00', TEXT, DATE, 'UTC', '!too-precise'],
    ['2024-02-30', TEXT, DATE, 'UTC', '!not-time'],
    ['20240301', TEXT, elasticsearchDate, 'UTC', '!doubtful-millis'],
    ['20240301', createIntegerType(32), TIMESTAMP, 'UTC', '!doubtful-millis'],
    ['1709251200', createIntegerType(64), elasticsearchDate, 'UTC', '!doubtful-millis'],
    ['20240301083000', TEXT, elasticsearchDate, 'UTC', '!doubtful-millis'],
    ['20240301', createIntegerType(32), createInstantType('basic_date', 'epoch_millis'), 'UTC', '20240301'],
    ['1709251200', createIntegerType(64), createInstantType('epoch_second'), 'UTC', '1709251200'],
    ['1709251200', createIntegerType(64), createInstantType('epoch_millis'), 'UTC', '1709251200'],
    ['86400000', createIntegerType(64), TIMESTAMP, 'UTC', '1970-01-02 00:00:00'],
    ['20240301', elasticsearchDate, TIMESTAMP, 'UTC', '1970-01-01 05:37:20.301'],
    ['01/02/2024', TEXT, DATE, 'UTC', '!not-time'],
    ['1969-12-31 00:00:00', TIMESTAMP, { kind: 'instant', range: [0, 1e9] }, 'UTC', '!out-of-range'],
  ])('%s', (text, from, to, timezone, expected) => expect(castText(text, from, to, { timezone })).toBe(expected));

  const formatCanonical = (date) => date.toISOString().replace(/\.?0*Z$/, 'Z');

  test('every time format round-trips', async () => {
    const formats = fc.constantFrom(
      'epoch_millis',
      'epoch_second',
      'basic_date_time',
      'ordinal_date_time',
      'week_date_time',
      "EEE d MMMM yyyy 'at' h:m:s.SSS a",
    );
    await fc.assert(
      fc.property(dates, formats, (date, format) => {
        const formatted = castText(date.toISOString(), createInstantType(), createInstantType(format));
        expect(castText(formatted, createInstantType(format), createInstantType())).toBe(formatCanonical(date));
        if (format === 'epoch_millis') expect(formatted).toBe(String(date.getTime()));
      }),
      PROPERTY_OPTIONS,
    );
  });

  test('local date-times match those of Intl in each time zone', async () => {
    const zones = fc.constantFrom('America/Denver', 'Asia/Shanghai', 'Australia/Lord_Howe', 'Europe/London');
    await fc.assert(
      fc.property(fc.integer({ min: -2e9, max: 2e9 }), zones, (seconds, timezone) => {
        const expected = new Date(seconds * 1000).toLocaleString('sv', { timeZone: timezone });
        expect(castText(String(seconds), createInstantType('epoch_second'), TIMESTAMP, { timezone })).toBe(expected);
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe('text and JSON', () => {
  test.each([
    ['仓库🚚', { maxChars: 3 }, '仓库🚚'],
    ['仓库🚚!', { maxChars: 3 }, '!too-many-characters'],
    ['仓库', { maxBytes: 5 }, '!too-many-bytes'],
    ['a ', { padded: true }, '!trailing-space'],
    ['a\nb', { forbidden: '\n' }, '!forbidden-character'],
    ['\\N', { nullText: '\\N' }, '!means-null'],
  ])('casts %j with the constraints %j as %j', (text, constraints, expected) =>
    expect(castText(text, TEXT, { ...TEXT, ...constraints })).toBe(expected),
  );

  test('any text round-trips through JSON with any escaping', async () => {
    const escapeAll = (text) =>
      `"${text
        .split('')
        .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
        .join('')}"`;
    await fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (text) => {
        expect(JSON.parse(castText(text, TEXT, { kind: 'array', element: TEXT }))).toEqual([text]);
        for (const json of [JSON.stringify(text), escapeAll(text)])
          expect(castText(json, TEXT, TEXT, { form: 'json' })).toBe(text);
      }),
      PROPERTY_OPTIONS,
    );
    expect(castText('"\\ud83d"', TEXT, TEXT, { form: 'json' })).toBe('!half-character');
  });

  test('JSON text is validated and compacted to one line', async () => {
    await fc.assert(
      fc.property(fc.array(fc.jsonValue()), (value) => {
        expect(castText(JSON.stringify(value, null, 2), TEXT, JSON_TYPE)).toBe(JSON.stringify(value));
      }),
      PROPERTY_OPTIONS,
    );
    expect(castText('{"n": 12345678901234567890.10}', TEXT, JSON_TYPE)).toBe('{"n":12345678901234567890.10}');
    expect(castText('{"a":1}\n{"b":2}', TEXT, JSON_TYPE)).toBe('!not-json');
    expect(castText('['.repeat(101) + ']'.repeat(101), TEXT, JSON_TYPE)).toBe('!too-deep');
  });

  const scalarValues = new Map([
    [TEXT, fc.string({ unit: 'grapheme' })],
    [createIntegerType(32), fc.integer()],
    [createFloatType(64), fc.double({ noNaN: true, noDefaultInfinity: true })],
    [DATE, dates.map((date) => date.toISOString().slice(0, 10))],
    [JSON_TYPE, fc.array(fc.jsonValue({ maxDepth: 2 }))],
    [{ kind: 'point' }, fc.record({ lat: fc.integer({ min: -90, max: 90 }), lon: fc.nat(180) })],
  ]);
  const { type: typeArbitrary } = fc.letrec((tie) => ({
    type: fc.oneof({ maxDepth: 3 }, fc.constantFrom(...scalarValues.keys()), tie('nested')),
    nested: fc.oneof(
      tie('type').map((element) => ({ kind: 'array', element })),
      tie('type').map((value) => ({ kind: 'map', key: TEXT, value })),
      tie('type').map((member) => ({ kind: 'struct', members: [{ name: '', type: member }] })),
    ),
  }));

  function createValueArbitrary(type) {
    if (type.kind === 'array') return fc.array(createValueArbitrary(type.element), { maxLength: 3 });
    if (type.kind === 'map') return fc.dictionary(fc.string(), createValueArbitrary(type.value), { maxKeys: 3 });
    if (type.kind === 'struct') return fc.record({ '': createValueArbitrary(type.members[0].type) });
    return scalarValues.get(type);
  }

  /** Casts `[value]` from an array of `from` to an array of `to`. */
  const castElement = (value, from, to) =>
    castText(
      JSON.stringify([value]),
      { kind: 'array', element: from },
      { kind: 'array', element: to },
      { form: 'json' },
    );

  test('a value of any type is accepted by that type, unchanged', async () => {
    const typedValues = typeArbitrary.chain((type) => fc.tuple(fc.constant(type), createValueArbitrary(type)));
    await fc.assert(
      fc.property(typedValues, ([type, value]) => {
        const result = castElement(value, type, type);
        expect(result).not.toMatch(/^!/);
        expect(JSON.parse(result)).toEqual(JSON.parse(JSON.stringify([value])));
      }),
      PROPERTY_OPTIONS,
    );
  });

  test('a value of any shape produces valid JSON or an InvalidValueError, and not all are rejected', async () => {
    const acceptingKinds = new Set();
    await fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 3 }), typeArbitrary, typeArbitrary, (value, from, to) => {
        const result = castElement(value, from, to);
        if (result.startsWith('!')) return;
        expect(JSON.parse(result)).toHaveLength(1);
        if (JSON.parse(result)[0] !== null) acceptingKinds.add(to.kind);
      }),
      PROPERTY_OPTIONS,
    );
    // A random JSON value is rarely valid for the other type kinds.
    expect([...acceptingKinds]).toEqual(expect.arrayContaining(['string', 'json', 'array', 'map']));
  });

  test('base64 encoding matches Buffer and round-trips', async () => {
    await fc.assert(
      fc.property(fc.uint8Array(), (bytes) => {
        const [text, decoded] = [new ByteWriter(), new ByteWriter()];
        writeBase64(bytes, 0, bytes.length, text);
        readBase64(text.buffer, 0, text.length, decoded);
        expect(decodeText(text.getBytes())).toBe(Buffer.from(bytes).toString('base64'));
        expect([...decoded.getBytes()]).toEqual([...bytes]);
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe('dependsOnTimeZone', () => {
  const [INSTANT, BIGINT] = [createInstantType(), createIntegerType(64)];
  const sources = [
    [DATE, ['2024-01-01']],
    [TIMESTAMP, ['2024-01-01 20:00:00']],
    [INSTANT, ['2024-01-01T20:00:00Z']],
    [TEXT, ['2024-01-01', '2024-01-01 20:00:00', '2024-01-01T20:00:00Z']],
    [BIGINT, ['1704139200000', '20240101200000']],
  ];
  const targets = [
    DATE,
    TIMESTAMP,
    INSTANT,
    createInstantType('epoch_millis'),
    createInstantType('yyyyMMddHHmmss'),
    BIGINT,
    TEXT,
  ];

  test.each(sources.flatMap(([from, values]) => targets.map((to) => [from, to, values])))(
    'is true for %j to %j if and only if two zones give different results',
    (from, to, values) => {
      const allowedLosses = [getTruncationLoss(getStoredPrecision(DATE))];
      const hasDifferentResults = values.some((value) => {
        const results = ['UTC', 'Asia/Shanghai'].map((timezone) =>
          castText(value, from, to, { timezone, allowedLosses }),
        );
        return !results.some((result) => result.startsWith('!')) && results[0] !== results[1];
      });
      expect(dependsOnTimeZone(from, to)).toBe(hasDifferentResults);
    },
  );
});
