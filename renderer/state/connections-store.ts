import { create } from 'zustand';
import type { Message } from '#shared/i18n/message.ts';
import type { Connection } from '#shared/model/connection.ts';
import { callRpc } from './rpc.ts';

interface ConnectionsState {
  connections: Connection[];
  /** One message for each connection file that could not be read. */
  loadErrors: Message[];
  /**
   * The props of the open connection dialog: `saved` to edit a connection, or the initial `url` of a new connection.
   */
  connectionDialog?: { saved?: Connection; url?: string };
}

export const useConnections = create<ConnectionsState>(() => ({ connections: [], loadErrors: [] }));

export async function loadConnections(): Promise<void> {
  const previousConnections = useConnections.getState().connections;
  const { connections: loadedConnections, unreadable } = await callRpc('listConnections', {});
  // Reuses the object of an unchanged connection, so that data loaded through it is not invalidated.
  const connections = loadedConnections.map(
    (loaded) => previousConnections.find((previous) => JSON.stringify(previous) === JSON.stringify(loaded)) ?? loaded,
  );
  useConnections.setState({ connections, loadErrors: unreadable });
}

/** Makes the jobs that name `alias` use the connection `name`. Without `name`, removes the alias. */
export async function setConnectionAlias(alias: string, name?: string): Promise<void> {
  await callRpc('setConnectionAlias', { alias, name });
  await loadConnections();
}

export const openNewConnectionDialog = (url = '') => useConnections.setState({ connectionDialog: { url } });
export const openEditConnectionDialog = (saved: Connection) => useConnections.setState({ connectionDialog: { saved } });
export const closeConnectionDialog = () => useConnections.setState({ connectionDialog: undefined });
