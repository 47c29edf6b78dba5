import { type LogicalType, mapLeaves } from '#shared/model/logical-type.ts';

/** Returns `type` with the limits of Hive's AvroSerDe, which stores a TIMESTAMP in milliseconds. */
export const applyAvroLimits = (type: LogicalType): LogicalType =>
  mapLeaves(type, (leaf) => (leaf.kind === 'timestamp' ? { ...leaf, digits: 3 } : leaf));
