import { getServer } from '#e2e/servers/index.ts';
import { testExactValues } from './exact-values.fixture.ts';

testExactValues(await getServer('hive4'), 'hive');
