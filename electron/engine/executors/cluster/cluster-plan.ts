import assert from 'node:assert';
import type { HandlerDirection, HandlerPlan } from '#electron/storage-handlers/plan/handler-direction.ts';
import type { HandlerJobContext, StorageHandler } from '#electron/storage-handlers/plan/handler-table-plan.ts';

/** The plan of a handler that Forager can run on a cluster. */
export interface ClusterPlan extends HandlerPlan {
  cluster: NonNullable<StorageHandler['cluster']>;
}

/** `direction` must be executable. */
export function createClusterPlan(direction: HandlerDirection, context: HandlerJobContext): ClusterPlan {
  const handlerPlan = direction.createPlan(context);
  const { cluster, label } = handlerPlan.handler;
  assert(cluster, `${label} has no options for a cluster run`);
  return { ...handlerPlan, cluster };
}
