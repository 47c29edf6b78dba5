import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { createColumn } from '#shared/model/batch.ts';
import { ByteWriter, decodeText, encodeText } from '#shared/values/bytes.ts';
import { SEPARATORS } from '#shared/connectors/hive/text-format.ts';
import { DelimitedLineEncoder } from './delimited-line.ts';
import { writeSqlLiteral } from './long-literal.ts';

function encodeCell(type, cell) {
  const out = new ByteWriter();
  const isAmbiguous = new DelimitedLineEncoder([type]).write([createColumn([cell])], 0, out) >= 0;
  return { isAmbiguous, text: decodeText(out.getBytes(), 1) };
}

const splitAtLevel = (text, level) => {
  const parts = [''];
  for (const token of text.match(/\\.|./gs) ?? []) {
    if (token.charCodeAt(0) === SEPARATORS[level]) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
};

/** Reads a value by LazySimpleSerDe's rules. */
function parseValue(type, text, level) {
  if (text === '\\N') return null;
  if (type.kind === 'string') return text.replace(/\\(.)/gs, (_, next) => ({ n: '\n', r: '\r' })[next] ?? next);
  const parts = splitAtLevel(text, level);
  if (type.kind === 'array') return text ? parts.map((part) => parseValue(type.element, part, level + 1)) : [];
  if (type.kind === 'struct') {
    return Object.fromEntries(
      type.members.map((member, index) => [member.name, parseValue(member.type, parts[index], level + 1)]),
    );
  }
  const entries = text ? parts.map((part) => splitAtLevel(part, level + 1)) : [];
  return Object.fromEntries(
    entries.map(([key, value]) => [parseValue(type.key, key), parseValue(type.value, value, level + 2)]),
  );
}

const text = fc.string({
  unit: fc.constantFrom('a', 'n', 'N', '\\', '\n', '\r', '\x01', '\x02', '\x04', '\0', "'", '${', '🚚'),
  maxLength: 3,
});
const arrayConstraints = { maxLength: 2 };

test('a value either round-trips exactly or is reported as ambiguous', async () => {
  const type = parseHiveType('ARRAY<STRUCT<a:ARRAY<STRING>,b:MAP<STRING,STRUCT<c:STRING>>>>');
  const map = fc.dictionary(text, fc.option(fc.record({ c: fc.option(text) })), { maxKeys: 2 });
  const value = fc.array(
    fc.option(fc.record({ b: fc.option(map), a: fc.option(fc.array(fc.option(text), arrayConstraints)) })),
    arrayConstraints,
  );
  const property = fc.property(value, (cell) => {
    const line = encodeCell(type, JSON.stringify(cell));
    expect(line.text).not.toMatch(/[\r\n]/);
    if (line.isAmbiguous) expect(parseValue(type, line.text, 1)).not.toEqual(cell);
    else expect(parseValue(type, line.text, 1)).toEqual(cell);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('an omitted struct member is encoded as NULL', () => {
  expect(encodeCell(parseHiveType('STRUCT<a:INT,b:DATE>'), '{"b":"1500-01-01"}').text).toBe('\\N\x021500-01-01');
});

test('a literal is valid in XML and contains no unescaped quote or variable reference', async () => {
  const property = fc.property(fc.array(fc.oneof(text, fc.constant('\uffff'))), (parts) => {
    const literal = new ByteWriter();
    writeSqlLiteral(encodeText(parts.join('')), literal);
    const literalBody = decodeText(literal.getBytes()).slice(1, -1);
    expect(literalBody.replace(/\\./g, '_')).not.toMatch(/['$\p{Cc}\uffff]/u);
    const unescapeSequence = (_, octal, hex, letter) =>
      letter?.replace('n', '\n') ?? String.fromCharCode(octal ? parseInt(octal, 8) : parseInt(hex, 16));
    expect(literalBody.replace(/\\(?:(\d{3})|u(.{4})|(.))/g, unescapeSequence)).toBe(parts.join(''));
  });
  await fc.assert(property, { seed: 1 });
});
