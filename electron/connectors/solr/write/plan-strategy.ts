import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { type Finding, createFinding, type Fix } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WritePlan } from '#electron/connectors/api/connector.ts';
import { hasChildDocuments, mayHaveChildDocuments, supportsChildDocuments } from '../child-documents.ts';
import type { SolrApi } from '../client/solr-api.ts';
import type { Cluster } from '../cluster.ts';
import { listCopyTargets } from '../copy-fields.ts';
import { findDirectlyIndexedFields, groupByDirectValues } from '../field-presence.ts';
import { NEST_PATH } from '../schema.ts';
import { findAtomicMarker, needsAtomicMarker } from './atomic-marker.ts';
import { findErasedFields } from './erased-fields.ts';
import { listFieldsLostInUpdate, listMappedNames, listUnreturnedFields } from './field-checks.ts';
import type { ExistingCollection } from './inspect-target.ts';
import { dropsOldCollection } from './replacement.ts';
import { findSwapBlocker } from './swap-support.ts';
import { isPartialMode, overwritesById, type TargetContents } from './target-contents.ts';
import { listUnsupportedProcessors } from './update-chain.ts';

export interface StrategyRequest {
  api: SolrApi;
  spec: TargetSpec<'solr'>;
  writeSchema: WriteSchema;
  cluster: Cluster;
  target: ExistingCollection;
  contents: TargetContents;
  /** False for a plan that must not scan rows. */
  mayScan: boolean;
}

type StrategyPlan = Pick<WritePlan, 'actions' | 'findings'>;

/** Plans the job's mode for an existing target, and blocks each feature of the target that the strategy does not handle. */
export async function planWriteStrategy(request: StrategyRequest): Promise<StrategyPlan> {
  const {
    spec: { collection, mode },
    writeSchema,
    target: { schema, chain, routing },
  } = request;
  const plan = await (mode === 'replace' ? planReplace(request) : planWriteById(request));
  const processors = listUnsupportedProcessors(chain, isPartialMode(mode)).join(', ');
  if (processors && mode !== 'delete')
    plan.findings.push(createLossFinding('solr.unsupportedProcessor', { collection, processors }));
  if (
    routing?.field !== undefined &&
    writeSchema.key.length > 0 &&
    mode !== 'delete' &&
    !schema.returnsValues(routing.field)
  )
    plan.findings.push(createFinding('blocked', 'solr.routerFieldUnstored', { collection, name: routing.field }));
  return plan;
}

async function planReplace(request: StrategyRequest): Promise<StrategyPlan> {
  const {
    api,
    spec: { collection },
    cluster,
    target,
    contents: { restrictions, isCountComplete },
  } = request;
  const swapBlocker =
    cluster.mode === 'cloud' ? await findSwapBlocker(api, cluster, collection, target.collection) : undefined;
  const canSwap = cluster.mode === 'cloud' && !swapBlocker;
  const findings: Finding[] = [];
  if (restrictions && !(canSwap && isCountComplete))
    findings.push(createFinding('blocked', 'solr.cannotCount', { collection, restrictions }));
  if (canSwap) {
    const code = dropsOldCollection(collection, target.collection) ? 'solr.swap' : 'solr.swapAndKeep';
    return { actions: [{ code, params: { collection, old: target.collection } }], findings };
  }
  if (!dropsOldCollection(collection, target.collection)) {
    // A swap would preserve this collection, so overwriting it requires a job that names it explicitly.
    const params = { collection, old: target.collection };
    const fix: Fix = {
      label: { code: 'solr.useCollection', params },
      setting: { path: ['to', 'collection'], value: target.collection },
    };
    return {
      actions: [],
      findings: [{ ...createFinding('blocked', 'solr.cannotSwapAlias', params), cause: swapBlocker, fix }],
    };
  }
  if (!target.schema.fields.has('_version_'))
    return { actions: [], findings: [createFinding('blocked', 'solr.noVersionField', { collection })] };
  findings.push({ ...createFinding('warning', 'solr.cannotSwap', { collection }), cause: swapBlocker });
  const features = (await listUnrestorableFeatures(request)).join(', ');
  if (features) findings.push(createLossFinding('solr.cannotRollBack', { collection, features }));
  return { actions: [{ code: 'solr.replaceInPlace', params: { collection } }], findings };
}

/** Returns the fields and processors that prevent `UndoLog` from restoring an overwritten document. */
async function listUnrestorableFeatures({
  cluster,
  api,
  writeSchema,
  target,
  contents,
  mayScan,
}: StrategyRequest): Promise<string[]> {
  if (writeSchema.key.length === 0 || contents.documentCount === 0) return [];
  const { collection, schema, chain } = target;
  const { populatedFields } = contents;
  // A copy source that is neither stored nor indexed is not in the index, but its copies are.
  const copySources = schema.fields.keys().filter((name) => schema.isCopySource(name));
  return [
    ...listUnreturnedFields(schema, populatedFields.union(new Set(copySources))),
    ...(mayScan ? await findDirectlyIndexedFields({ api, collection, schema }, populatedFields) : []),
    ...(chain.isBypassable ? [] : ['updateRequestProcessorChain']),
    ...(mayScan && (await hasChildDocuments(api, cluster, collection, schema)) ? ['_childDocuments_'] : []),
  ];
}

async function planWriteById({
  api,
  spec,
  writeSchema,
  cluster,
  target,
  contents,
  mayScan,
}: StrategyRequest): Promise<StrategyPlan> {
  const { collection, mode } = spec;
  const { schema } = target;
  const { populatedFields, restrictions } = contents;
  const findings: Finding[] = [];
  const scope = { api, collection: target.collection, schema };
  const mappedNames = listMappedNames(writeSchema);
  const isPartial = isPartialMode(mode);
  const dropsChildrenInUpdate = isPartial && !schema.fields.has(NEST_PATH);
  if (isPartial) {
    const sentNames = new Set(writeSchema.fields.filter(({ nulls }) => nulls !== 'omit').map(({ path }) => path[0]));
    // An empty `copyField` target has no values to lose, even if none of its sources is in use yet.
    const declaredNames = new Set(schema.fields.keys().filter((name) => !schema.isExplicitCopyTarget(name)));
    const lostNames = new Set(listFieldsLostInUpdate(schema, populatedFields.union(declaredNames)));
    for (const name of lostNames.difference(sentNames))
      findings.push(createFinding('blocked', 'solr.lostInUpdate', { name }));
    // The terms may be obsolete, such as those of a removed `copyField` rule, so the job can accept their loss.
    const { present, unknown } = mayScan ? await groupByDirectValues(scope, populatedFields.union(mappedNames)) : {};
    const listUnsentNames = (names?: string[]) => new Set(names).difference(lostNames).difference(sentNames);
    for (const name of listUnsentNames(present)) findings.push(createLossFinding('solr.lostInUpdate', { name }));
    for (const name of listUnsentNames(unknown)) findings.push(createLossFinding('solr.uncheckedCopyTarget', { name }));
  }
  if (spec.isDefaultMode && overwritesById(mode, writeSchema) && contents.documentCount > 0 && mayScan) {
    const fields = (await findErasedFields(scope, populatedFields, mappedNames)).join(', ');
    const fix: Fix = { label: { code: 'solr.useUpsert' }, setting: { path: ['to', 'mode'], value: 'upsert' } };
    if (fields) findings.push({ ...createFinding('blocked', 'solr.modeRequired', { collection, fields }), fix });
  }
  if (isPartial && needsAtomicMarker(target) && findAtomicMarker(target, writeSchema) === undefined) {
    const fix: Fix = { label: { code: 'solr.useAppend' }, setting: { path: ['to', 'mode'], value: 'append' } };
    findings.push({ ...createFinding('blocked', 'solr.updateSkipsChain', { collection }), fix });
  }
  const risksAnyChild = dropsChildrenInUpdate || spec.isSync;
  if (risksAnyChild && mayScan && (await hasChildDocuments(api, cluster, target.collection, schema)))
    findings.push(createFinding('blocked', spec.isSync ? 'sync.solr.children' : 'solr.childrenLost', { collection }));
  if (spec.isSync && target.chain.mayIgnoreCommits)
    findings.push(createFinding('blocked', 'sync.solr.ignoresCommits', { collection }));
  if (spec.isSync && restrictions && !writeSchema.acceptedLosses?.includes('solr.selectRestricted'))
    findings.push(createFinding('blocked', 'solr.selectRestricted', { collection, restrictions }));
  if (restrictions && mayScan) {
    // `RowGuards` searches through `/select`, so it cannot protect what that handler hides.
    const risksChildren =
      supportsChildDocuments(schema) && (dropsChildrenInUpdate || overwritesById(mode, writeSchema));
    const risksCopyTargets = isPartial && listCopyTargets(schema, populatedFields).some(({ isStored }) => isStored);
    if (risksCopyTargets || (risksChildren && (await mayHaveChildDocuments(api, cluster, target.collection))))
      findings.push(createLossFinding('solr.hiddenDocuments', { collection, restrictions }));
  }
  return {
    actions: [{ code: `solr.mode.${mode as Exclude<typeof mode, 'replace' | 'sync'>}`, params: { collection } }],
    findings,
  };
}
