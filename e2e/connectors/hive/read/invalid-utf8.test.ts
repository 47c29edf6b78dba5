import { getServer } from '#e2e/servers/index.ts';
import { testInvalidUtf8 } from './invalid-utf8.fixture.ts';

testInvalidUtf8(await getServer('hive4'));
