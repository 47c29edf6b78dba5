import { expect, test } from 'vitest';
import { findWebHdfsOrigin } from './suggest-webhdfs.ts';

test.each([
  [{ 'fs.defaultFS': 'file:///', 'dfs.namenode.http-address': '0.0.0.0:9870' }, undefined],
  [{ 'fs.defaultFS': 'hdfs://nn:8020', 'dfs.namenode.http-address': '0.0.0.0:9870' }, 'webhdfs://nn:9870'],
  [
    {
      'fs.defaultFS': 'hdfs://lake',
      'dfs.http.policy': 'HTTPS_ONLY',
      'dfs.ha.namenodes.lake': 'one, two',
      'dfs.namenode.https-address.lake.one': 'nn1:9871',
      'dfs.namenode.https-address.lake.two': 'nn2:9871',
    },
    'swebhdfs://nn1:9871,nn2:9871',
  ],
])('%j suggests %s', async (settings, expectedOrigin) =>
  expect(await findWebHdfsOrigin(async (name) => settings[name])).toBe(expectedOrigin),
);
