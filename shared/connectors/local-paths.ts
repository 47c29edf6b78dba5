import type { StoreKind } from '../model/store-kind.ts';
import { connectorDefinitions, STORE_KINDS } from './registry.ts';

/** Returns whether the dataset names of `store` are paths on the client. */
export const isLocalStore = (store: StoreKind): boolean => connectorDefinitions[store].dataset.isLocalPath === true;

/** The store that reads a dropped file and writes an export. */
export const LOCAL_STORE = STORE_KINDS.find(isLocalStore)!;

export const FILE_TYPES = connectorDefinitions[LOCAL_STORE].dataset.fileTypes!;

/** The extension of a new target file, without the dot. */
export const DEFAULT_EXTENSION = FILE_TYPES[0]!.extensions[0]!;

/** Returns whether `path` depends on the directory of the job file. It accepts both POSIX and Windows syntax. */
export const isRelativePath = (path: string): boolean => !/^([a-z]:|~)?[\\/]/i.test(path);

export const getFileName = (path: string): string => path.replace(/^.*[\\/]/s, '');

/** Returns the name of `dataset` for titles and lists. For a path, that is its last segment. */
export const getShortName = ({ store, name }: { store: StoreKind; name: string }): string =>
  isLocalStore(store) ? getFileName(name) : name;
