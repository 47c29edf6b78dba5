import type { StoreKind } from '../model/store-kind.ts';
import type { Dialect } from './dialect.ts';
import { connectorDefinitions, STORE_KINDS } from './registry.ts';

export const dialects = Object.fromEntries(
  STORE_KINDS.map((store) => [store, connectorDefinitions[store].dialect]),
) as Record<StoreKind, Dialect>;
