import { describe } from 'vitest';
import { testExactValues } from '../connectors/hive/read/exact-values.fixture.ts';
import { testInvalidUtf8 } from '../connectors/hive/read/invalid-utf8.fixture.ts';
import { testNullPartitionFilters } from '../connectors/hive/read/null-partition-filters.fixture.ts';
import { getServer } from '../servers/index.ts';

describe('Hive 1', async () => testExactValues(await getServer('hive1'), 'hive1'));
describe('Hive 2', async () => testExactValues(await getServer('hive2'), 'hive2'));
describe('Hive 3', async () => testExactValues(await getServer('hive3'), 'hive'));
describe('Spark', async () => testExactValues(await getServer('spark'), 'spark'));

describe('invalid UTF-8 on Hive 3', async () => testInvalidUtf8(await getServer('hive3')));
describe('NULL partitions on Hive 3', async () => testNullPartitionFilters(await getServer('hive3')));
