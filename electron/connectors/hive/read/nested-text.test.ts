import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { ByteWriter, decodeText, encodeText } from '#shared/values/bytes.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import { compileNestedRewriter } from './nested-text.ts';

function rewriteText(type, text) {
  const [bytes, out] = [encodeText(text), new ByteWriter()];
  compileNestedRewriter(parseHiveType(type))(bytes, 0, bytes.length, out);
  return decodeText(out.getBytes());
}

test.each([
  ['array<decimal(9,3)>', '[1,-0.5,1E+2,0E-10,1.2300]', '[1.000,-0.500,100.000,0.000,1.230]'],
  ['map<boolean,double>', '{true:NaN,false:-1.0E-7}', '{"true":"NaN","false":-1.0E-7}'],
  ['map<char(3),timestamp>', '{"a  ":"2024-01-10 00:00:10.0"}', '{"a":"2024-01-10 00:00:10"}'],
  ['struct<aB:int,c:int,d:int>', '{"ab":1,"d":null}', '{"aB":1,"d":null}'],
  ['array<uniontype<decimal(3,1),map<int,int>>>', '[{1:{2:3}},{0:4}]', '[{"1":{"2":3}},{"0":4.0}]'],
])('%s: %s', (type, serverText, expected) => expect(rewriteText(type, serverText)).toBe(expected));

test.each([
  ['array<decimal(9,1)>', '[1.25]'],
  ['array<date>', '["+10000-01-01"]'],
  ['map<string,int>', '{null:1}'],
  ['struct<a:int>', '{"b":1}'],
])('%s: %s throws an invalid value error', (type, serverText) =>
  expect(() => rewriteText(type, serverText)).toThrow(InvalidValueError),
);

test('arbitrary strings are preserved, and truncated text throws an invalid value error', async () => {
  const type = 'map<bigint,array<struct<s:string>>>';
  const listArbitrary = fc.array(fc.option(fc.record({ s: fc.option(fc.string({ unit: 'binary-ascii' })) })));
  const property = fc.property(fc.bigInt(), listArbitrary, fc.nat(), (key, value, truncationOffset) => {
    const serverText = `{${key}:${JSON.stringify(value)}}`;
    expect(rewriteText(type, serverText)).toBe(JSON.stringify({ [key]: value }));
    expect(() => rewriteText(type, serverText.slice(0, truncationOffset % serverText.length))).toThrow(
      InvalidValueError,
    );
  });
  await fc.assert(property, { seed: 1 });
});
