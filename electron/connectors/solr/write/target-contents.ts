import type { WriteMode } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { hasChildDocuments } from '../child-documents.ts';
import type { SolrApi } from '../client/solr-api.ts';
import type { Cluster } from '../cluster.ts';
import { countDocuments } from '../read/cursor.ts';
import { listPopulatedFields, readIndexInfo } from '../schema.ts';
import { findSelectRestrictions } from '../select-handler.ts';
import type { ExistingCollection } from './inspect-target.ts';

/** A summary of the documents in an existing target. */
export interface TargetContents {
  /** The document count. It includes the documents that `/select` hides, if `isCountComplete`. */
  documentCount: number;
  isCountComplete: boolean;
  populatedFields: Set<string>;
  /** The `/select` parameters that hide documents or fields. See `findSelectRestrictions`. */
  restrictions?: string;
  /** Whether the target has child documents. Undefined unless `checksChildren` was set. */
  hasChildren?: boolean;
}

export const isPartialMode = (mode: WriteMode): boolean => mode === 'update' || mode === 'upsert';

/** Returns whether a row can replace or delete a whole stored document outside a `replace`. */
export const overwritesById = (mode: WriteMode, writeSchema: WriteSchema): boolean =>
  writeSchema.key.length > 0 && (mode === 'append' || mode === 'delete');

export async function readTargetContents(
  api: SolrApi,
  cluster: Cluster,
  { collection, schema }: ExistingCollection,
  checksChildren = false,
): Promise<TargetContents> {
  const [visibleCount, indexInfo, restrictions, includesChildren] = await Promise.all([
    countDocuments(api, collection),
    readIndexInfo(api, cluster, collection),
    findSelectRestrictions(api, collection),
    checksChildren ? hasChildDocuments(api, cluster, collection, schema) : undefined,
  ]);
  const documentCount = restrictions ? indexInfo.documentCount : visibleCount;
  return {
    documentCount: documentCount ?? visibleCount,
    isCountComplete: documentCount !== undefined,
    populatedFields: listPopulatedFields(schema, indexInfo),
    restrictions,
    hasChildren: includesChildren,
  };
}
