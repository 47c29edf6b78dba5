import type { Job, SourceSpec, TargetSpec } from '#shared/model/job.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';
import { planEsHadoopRead } from './es-read.ts';
import { planEsHadoopWrite } from './es-write.ts';
import { type HandlerJobContext, HandlerTablePlan, type StorageHandler } from './handler-table-plan.ts';
import { planHBaseRead, planHBaseWrite } from './hbase-table.ts';
import { planSolrRead, planSolrWrite } from './solr-table.ts';

type HandlerPlanner = (tablePlan: HandlerTablePlan) => StorageHandler;

/**
 * `isExecutable` is whether Forager can run the handler on a cluster. Both Solr handlers lose values in ways that SQL
 * cannot prevent.
 */
const HANDLERS: Partial<
  Record<StoreKind, { planRead: HandlerPlanner; planWrite: HandlerPlanner; isExecutable: boolean }>
> = {
  elasticsearch: { planRead: planEsHadoopRead, planWrite: planEsHadoopWrite, isExecutable: true },
  hbase: { planRead: planHBaseRead, planWrite: planHBaseWrite, isExecutable: true },
  solr: { planRead: planSolrRead, planWrite: planSolrWrite, isExecutable: false },
};

export interface HandlerDirection {
  /** The job key of the Hive side. `storeSide` is the key of the other side. */
  hiveSide: 'from' | 'to';
  storeSide: 'from' | 'to';
  isExecutable: boolean;
  createPlan(context: HandlerJobContext): HandlerPlan;
}

export interface HandlerPlan {
  tablePlan: HandlerTablePlan;
  handler: StorageHandler;
}

/**
 * Whether the job defines which row with a duplicate key takes precedence, or retains all of them as versions. Hive's
 * tasks do not preserve row order.
 */
export function dependsOnRowOrder({ from, to }: Job): boolean {
  const { query = '' } = from as SourceSpec<'hive'>;
  const { versions = 1 } = to as Partial<TargetSpec<'hbase'>>;
  return versions > 1 || /\b(order|sort|cluster)\s+by\b/i.test(query);
}

/**
 * Returns the direction of `job`, or undefined unless one side is Hive and the other is a store with a storage handler.
 */
export function findHandlerDirection(job: Pick<Job, 'from' | 'to'>): HandlerDirection | undefined {
  const [hiveSide, storeSide] = job.from.store === 'hive' ? (['from', 'to'] as const) : (['to', 'from'] as const);
  const planners = HANDLERS[job[storeSide].store];
  if (job[hiveSide].store !== 'hive' || !planners) return undefined;
  return {
    hiveSide,
    storeSide,
    isExecutable: planners.isExecutable,
    createPlan(context) {
      const tablePlan = new HandlerTablePlan(context);
      const handler = (hiveSide === 'from' ? planners.planWrite : planners.planRead)(tablePlan);
      const distinctFeatures = new Map(
        tablePlan.unsupportedFeatures.map((feature) => [JSON.stringify(feature), feature]),
      );
      tablePlan.unsupportedFeatures.splice(0, Infinity, ...distinctFeatures.values());
      return { tablePlan, handler };
    },
  };
}
