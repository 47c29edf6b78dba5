import { expect, test } from 'vitest';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { checkWriteRequest } from './check-write.ts';

test.each([
  ['orc', 'TIMESTAMP WITH LOCAL TIME ZONE', ['hive.plan.orc-zone']],
  ['orc', 'STRUCT<at:TIMESTAMP WITH LOCAL TIME ZONE>', ['hive.plan.orc-zone']],
  ['parquet', 'ARRAY<TIMESTAMP WITH LOCAL TIME ZONE>', ['hive.plan.parquet-zone']],
  ['orc', 'TIMESTAMP', []],
  ['text', 'TIMESTAMP WITH LOCAL TIME ZONE', []],
])('in the format %s, a column of type %s has the blockers %j', (storage, typeName, expectedCodes) => {
  const type = parseHiveType(typeName);
  const findings = checkWriteRequest({
    spec: { mode: 'append' },
    writeSchema: { fields: [{ from: 'at', type }] },
    destination: {
      storage,
      columns: [{ name: 'at', type, fieldIndex: 0 }],
      partitionColumns: [],
      transactionMode: 'none',
    },
    server: { sqlEngine: 'hive' },
  });
  expect(findings.map(({ message }) => message.code)).toEqual(expectedCodes);
});
