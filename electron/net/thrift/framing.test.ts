import * as fc from 'fast-check';
import thrift from 'thrift';
import { expect, test } from 'vitest';
import { createLengthPrefixedFraming, createUnframedFraming } from './framing.ts';

const { Type, MessageType } = thrift.Thrift;
const PROTOCOLS = { binary: thrift.TBinaryProtocol, compact: thrift.TCompactProtocol };

/** Each generated value has a Thrift `type` and a `write` function that uses the Thrift library's protocols. */
const createScalarArbitrary = (type, method, values) =>
  values.map((value) => ({ type, write: (out) => out[method](value) }));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    createScalarArbitrary(Type.BOOL, 'writeBool', fc.boolean()),
    createScalarArbitrary(Type.BYTE, 'writeByte', fc.nat(127)),
    createScalarArbitrary(Type.I16, 'writeI16', fc.nat(30_000)),
    createScalarArbitrary(Type.I32, 'writeI32', fc.integer()),
    createScalarArbitrary(Type.I64, 'writeI64', fc.maxSafeNat()),
    createScalarArbitrary(Type.DOUBLE, 'writeDouble', fc.double()),
    createScalarArbitrary(Type.STRING, 'writeString', fc.string({ maxLength: 200, size: 'max' })),
    fc.tuple(tie('value'), fc.nat(17)).map(([element, size]) => ({
      type: Type.LIST,
      write(out) {
        out.writeListBegin(element.type, size);
        for (let remainingCount = size; remainingCount > 0; remainingCount--) element.write(out);
      },
    })),
    fc.tuple(tie('value'), tie('value'), fc.nat(2)).map(([key, entry, size]) => ({
      type: Type.MAP,
      write(out) {
        out.writeMapBegin(key.type, entry.type, size);
        for (let remainingCount = size; remainingCount > 0; remainingCount--)
          [key, entry].forEach((part) => part.write(out));
      },
    })),
    fc.array(fc.tuple(fc.nat(40), tie('value')), { maxLength: 4 }).map(createStruct),
  ),
}));

function createStruct(fields) {
  return {
    type: Type.STRUCT,
    write(out) {
      out.writeStructBegin('');
      for (const [id, field] of fields) {
        out.writeFieldBegin('', field.type, id);
        field.write(out);
      }
      out.writeFieldStop();
      out.writeStructEnd();
    },
  };
}

function encodeMessage(protocol, result) {
  let bytes;
  const out = new PROTOCOLS[protocol](new thrift.TBufferedTransport(undefined, (flushed) => (bytes = flushed)));
  out.writeMessageBegin('call', MessageType.REPLY, 0);
  createStruct([[0, result]]).write(out);
  out.flush();
  return bytes;
}

test.each([
  ['unframed binary', 'binary', () => createUnframedFraming('binary')],
  ['unframed compact', 'compact', () => createUnframedFraming('compact')],
  ['framed', 'binary', () => createLengthPrefixedFraming()],
])('decodes %s messages for any chunk size', async (_, protocol, createFraming) => {
  const property = fc.property(
    fc.array(value, { maxLength: 3 }),
    fc.integer({ min: 1, max: 300 }),
    (results, chunkSize) => {
      const framing = createFraming();
      const messages = results.map((result) => encodeMessage(protocol, result));
      const stream = Buffer.concat(messages.flatMap((bytes) => framing.encode(bytes)));
      const decodedMessages = [];
      for (let offset = 0; offset < stream.length; offset += chunkSize)
        decodedMessages.push(...framing.decode(stream.subarray(offset, offset + chunkSize)));
      expect(decodedMessages.map((bytes) => bytes.toString('hex'))).toEqual(
        messages.map((bytes) => bytes.toString('hex')),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('rejects an HTTP response immediately', () => {
  for (const framing of [
    createLengthPrefixedFraming(),
    createUnframedFraming('binary'),
    createUnframedFraming('compact'),
  ]) {
    expect(() => framing.decode(Buffer.from('HTTP/1.1 400 Bad Request\r\n'))).toThrow(RangeError);
  }
});
