import { afterAll } from 'vitest';
import { getServer } from '../servers/index.ts';
import { dropHBaseTables } from '../support/hbase.ts';
import { openHiveSession } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';

/**
 * Returns the Hive server with the storage handlers, a session on it, and the stores that the handlers access. Cleans
 * up after the test file.
 */
export async function createHandlerFixture() {
  const [hive, search, hbase] = await Promise.all([getServer('hive3'), getServer('es7'), getServer('hbase')]);
  const names = createScratchNames({ hive, search });
  const sql = await openHiveSession(hive);
  afterAll(async () => {
    await sql.close();
    await names.cleanUp();
    await dropHBaseTables(hbase, names.getName(''));
  });
  return { hive, search, hbase, names, sql };
}
