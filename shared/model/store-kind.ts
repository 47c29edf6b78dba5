/**
 * The definition of each store, by its key in a job file. `shared/connectors/registry.ts` declares the members by module
 * augmentation, so that the model's types follow the registry without importing it.
 */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface RegisteredStores {}

export type StoreKind = keyof RegisteredStores;
