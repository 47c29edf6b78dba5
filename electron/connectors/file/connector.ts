import type { Connector } from '../api/connector.ts';
import { FileSource } from './read/source.ts';
import { FileTarget } from './write/target.ts';

/** The store has no server, so there is no connection to open or test, and no catalog. */
export const fileConnector: Connector<'file'> = {
  openClient: (_endpoint, { signal }) =>
    Promise.resolve({
      listCatalog: () => Promise.resolve([]),
      createSource: (spec) => new FileSource(spec, signal),
      createTarget: (spec) => new FileTarget(spec, signal),
      close: () => Promise.resolve(),
    }),
  testConnection: () => Promise.resolve({ ok: true, steps: [] }),
};
