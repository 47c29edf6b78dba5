import { getServer } from '#e2e/servers/index.ts';
import { testNullPartitionFilters } from './null-partition-filters.fixture.ts';

testNullPartitionFilters(await getServer('hive4'));
