import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MessageScanner } from '#electron/net/thrift/message-scanner.ts';
import { WireReader } from './wire-reader.ts';
import { BYTES, STRUCT, WireWriter } from './wire-writer.ts';

const HEADERS = { binary: [0x80, 1, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0], compact: [0x82, 0x41, 0, 0] };

test.each(['binary', 'compact'])(
  'a struct encoded in the %s protocol is complete and decodes to the same values',
  async (protocol) => {
    const values = fc.record({
      flag: fc.boolean(),
      int: fc.integer(),
      long: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      items: fc.array(fc.uint8Array({ maxLength: 200, size: 'max' }), { maxLength: 20 }),
      notes: fc.dictionary(fc.string(), fc.string({ unit: 'binary' })),
    });
    const property = ({ flag, int, long, items, notes }) => {
      const writer = new WireWriter(protocol)
        .writeBool(20, flag)
        .writeI32(2, int)
        .beginStruct(3)
        .writeI64(1, long)
        .endStruct();
      writer.beginList(4, BYTES, items.length);
      for (const item of items) writer.writeElement(item);
      const bytes = Buffer.from(writer.writeTextMap(5, notes).endStruct().out.getBytes());
      const message = Buffer.from([...HEADERS[protocol], ...bytes]);
      expect(new MessageScanner(protocol).findEnd(message)).toBe(message.length);
      expect(new WireReader(protocol, bytes).readValue(STRUCT)).toEqual({
        20: flag,
        2: int,
        3: { 1: long },
        4: items.map((item) => Buffer.from(item)),
        5: Object.entries(notes).map((pair) => pair.map((text) => Buffer.from(text))),
      });
    };
    await fc.assert(fc.property(values, property), { seed: 7, numRuns: 200 });
  },
);
