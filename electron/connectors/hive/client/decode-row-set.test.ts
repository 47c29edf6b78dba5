import * as fc from 'fast-check';
import { thrift as hive } from 'hive-driver';
import thrift from 'thrift';
import { expect, test } from 'vitest';
import { getCellText } from '#shared/model/batch.ts';
import { decodeRowSet } from './decode-row-set.ts';

const toInt64 = (value) =>
  new thrift.Int64(Buffer.from(BigInt.asUintN(64, value).toString(16).padStart(16, '0'), 'hex'));
const identity = (value) => value;

/** For each column kind: a value generator, the conversion to the driver's type, and the expected text. */
const COLUMN_KINDS = {
  boolVal: [fc.boolean(), identity, String],
  byteVal: [fc.integer({ min: -128, max: 127 }), identity, String],
  i16Val: [fc.integer({ min: -32_768, max: 32_767 }), identity, String],
  i32Val: [fc.integer(), identity, String],
  i64Val: [
    fc.oneof(...[64n, 54n, 34n].map((bits) => fc.bigInt(-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n))),
    toInt64,
    String,
  ],
  doubleVal: [fc.integer().map((value) => value / 7), identity, String],
  stringVal: [fc.string({ unit: 'binary' }), identity, identity],
  binaryVal: [fc.uint8Array().map((bytes) => Buffer.from(bytes)), identity, (bytes) => bytes.toString('base64')],
};

function encodeResponse(results) {
  let bytes;
  const output = new thrift.TBinaryProtocol(new thrift.TBufferedTransport(undefined, (flushed) => (bytes = flushed)));
  const status = { statusCode: 1, infoMessages: ['note'], errorCode: 0 };
  output.writeFieldBegin('success', thrift.Thrift.Type.STRUCT, 0);
  const rowSet = { startRowOffset: 0, rows: [], ...results };
  new hive.TCLIService_types.TFetchResultsResp({ status, hasMoreRows: false, results: rowSet }).write(output);
  output.flush();
  return bytes;
}

test('every column kind that the driver encodes is decoded to the expected text', async () => {
  const kinds = Object.entries(COLUMN_KINDS);
  const row = fc.tuple(...kinds.map(([, [values]]) => fc.record({ value: values, isNull: fc.boolean() })));
  const property = fc.property(fc.array(row, { maxLength: 20 }), (rows) => {
    const columns = kinds.map(([kind, [, encode]], columnIndex) => {
      // The null bitmap ends at the last NULL, as it does in a server response.
      const nulls = Buffer.alloc((rows.findLastIndex((cells) => cells[columnIndex].isNull) >> 3) + 1);
      rows.forEach((cells, rowIndex) => cells[columnIndex].isNull && (nulls[rowIndex >> 3] |= 1 << (rowIndex & 7)));
      return { [kind]: { values: rows.map((cells) => encode(cells[columnIndex].value)), nulls } };
    });
    const decoded = decodeRowSet(encodeResponse({ columns }));
    expect(
      Array.from({ length: decoded.rowCount }, (_, rowIndex) =>
        decoded.columns.map((column) => getCellText(column, rowIndex)),
      ),
    ).toEqual(
      rows.map((cells) =>
        cells.map(({ value, isNull }, columnIndex) => (isNull ? null : kinds[columnIndex][1][2](value))),
      ),
    );
  });
  await fc.assert(property, { seed: 1 });
});

test('a row-based or binary result throws instead of decoding as empty', () => {
  for (const results of [{ rows: [{ colVals: [] }] }, { binaryColumns: Buffer.of(1) }]) {
    expect(() => decodeRowSet(encodeResponse(results))).toThrow('hive.result.notColumnar');
  }
});
