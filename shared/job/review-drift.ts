import { connectorDefinitions } from '../connectors/registry.ts';
import { getSetting } from '../connectors/spec-settings.ts';
import type { Message } from '../i18n/message.ts';
import { indexRowsByName } from '../mapping/drift.ts';
import { mapRows } from '../mapping/map-fields.ts';
import type { MappedField, MappedRows } from '../mapping/mapping.ts';
import { createUniqueName, matchesWildcard } from '../mapping/names.ts';
import {
  type DriftFix,
  type FieldChange,
  getChangeKind,
  type ReviewedDrift,
  type SchemaDrift,
} from '../model/drift.ts';
import type { Fix } from '../model/finding.ts';
import type { Job } from '../model/job.ts';
import { formatTypeName, getInnermostElementType } from '../model/logical-type.ts';
import { formatPath } from '../model/path.ts';
import type { TargetSchema } from '../model/schema.ts';
import { buildFixEdits, createFieldNameFormatter } from './field-edits.ts';
import { escapeParameters } from './parameters.ts';

/** A job with its current mapping and target. */
interface MappedJob {
  job: Job;
  mapping: Pick<MappedRows, 'fields' | 'source' | 'findings'>;
  target: TargetSchema;
}

interface ReviewContext extends MappedJob {
  rowsByName: Map<string, MappedField>;
  addedChangesByType: Map<string | undefined, FieldChange[]>;
  /** Returns the type that `field` would get in a new target. */
  findAutomaticType(field: string): string | undefined;
}

interface Review {
  effect: Message;
  fixes: Fix[];
}

/** Building the edits of a fix visits every field, and the GUI reviews the drift after each edit. */
const MAX_FIXED_CHANGES = 50;
/** The blockers that locking may leave or resolve. Any other could be a leak, which an entry for its field would allow. */
const DRIFT_BLOCKERS = /^mapping\.no-(column|such-field)/;

const SKIP_FIX: Fix = { label: { code: 'mapping.fix.skip' }, field: { skip: true } };
const SKIPPED: Review = { effect: { code: 'drift.effect.skipped' }, fixes: [] };

/** Returns the setting that lets the target gain a field, or undefined if its store has none. */
function getAddFieldsSetting({ job }: MappedJob): Fix['setting'] {
  const key = connectorDefinitions[job.to.store].target.addFieldsKey;
  return key === undefined ? undefined : { path: ['to', key], value: true };
}

function reviewAddedField({ field }: FieldChange, context: ReviewContext): Review {
  const row = context.rowsByName.get(field);
  if (!row?.included) return SKIPPED;
  const params = { name: row.target ? formatPath(row.target.path) : field };
  if (row.findings.some(({ message }) => message.code === 'mapping.no-column')) {
    const setting = getAddFieldsSetting(context);
    const addFixes: Fix[] = setting ? [{ label: { code: 'drift.fix.addColumn' }, setting }] : [];
    return { effect: { code: 'drift.effect.noColumn', params }, fixes: [...addFixes, SKIP_FIX] };
  }
  const isAdded = context.target.exists && row.target?.exists === false;
  return { effect: { code: isAdded ? 'drift.effect.added' : 'drift.effect.written', params }, fixes: [SKIP_FIX] };
}

/** Returns a fix that treats the removal as a rename, if exactly one added field has the type of the removed one. */
function listRenameFixes({ field, oldType, oldTargetName }: FieldChange, context: ReviewContext): Fix[] {
  const [candidate, ...otherCandidates] = context.addedChangesByType.get(oldType) ?? [];
  const newRow = candidate && context.rowsByName.get(candidate.field);
  if (!newRow || otherCandidates.length > 0 || newRow.entryIndex !== undefined || !oldTargetName) return [];
  // A rule for the old name, which may hash it, would not apply to the new name.
  if (
    context.job.rules?.some(({ match }) =>
      [match].flat().some((pattern) => matchesWildcard(pattern, field) && !matchesWildcard(pattern, newRow.from)),
    )
  )
    return [];
  const label: Message = { code: 'drift.fix.rename', params: { name: newRow.from } };
  const [from, to] = [escapeParameters(newRow.from), escapeParameters(oldTargetName)];
  const entryIndex = context.rowsByName.get(field)?.entryIndex;
  if (entryIndex === undefined) return [{ label, entries: { remove: [], add: [{ from, to }] } }];
  // A `to` of the entry is retained, because it may contain a parameter.
  return [{ label, field: context.job.fields![entryIndex]!.to === undefined ? { from, to } : { from } }];
}

function reviewRemovedField(change: FieldChange, context: ReviewContext): Review {
  const row = context.rowsByName.get(change.field);
  if (row?.included === false || change.oldTargetName === undefined) return SKIPPED;
  const renameFixes = listRenameFixes(change, context);
  if (row?.entryIndex !== undefined)
    return { effect: { code: 'drift.effect.listed' }, fixes: [...renameFixes, SKIP_FIX] };
  const isFilled = context.mapping.fields.some(
    ({ target }) => target && formatPath(target.path) === change.oldTargetName,
  );
  const params = { name: change.oldTargetName };
  return isFilled
    ? { effect: { code: 'drift.effect.refilled', params }, fixes: [] }
    : { effect: { code: 'drift.effect.unfilled', params }, fixes: renameFixes };
}

/** Returns the fix that lets a `replace` define the target field `name` with `type`, if the store supports that. */
function listRetypeFixes(name: string, type: string, { job }: MappedJob): Fix[] {
  const key = connectorDefinitions[job.to.store].target.retypeKey;
  if (key === undefined || job.to.mode !== 'replace') return [];
  const names = [...((getSetting(job.to, key) as string[] | undefined) ?? []), name].map(escapeParameters);
  return [{ label: { code: 'drift.fix.retype', params: { type } }, setting: { path: ['to', key], value: names } }];
}

/** Returns the fix that writes the field to a new target field next to `name`, if the target can gain one. */
function listNewFieldFixes(name: string, type: string, context: ReviewContext): Fix[] {
  const setting = context.target.addsFields ? undefined : getAddFieldsSetting(context);
  if (!context.target.addsFields && !setting) return [];
  const usedNames = new Set([...context.rowsByName.keys(), ...context.target.fields.map((field) => field.name)]);
  const suffix = /[a-z]+/.exec(type.toLowerCase())?.[0] ?? 'new';
  const to = createUniqueName(`${name}_${suffix}`, (candidate) => usedNames.has(candidate));
  return [
    { label: { code: 'drift.fix.newField', params: { name: to } }, field: { to: escapeParameters(to) }, setting },
  ];
}

function reviewRetypedField({ field, oldTargetType }: FieldChange, context: ReviewContext): Review {
  const row = context.rowsByName.get(field);
  if (!row?.included) return SKIPPED;
  if (!row.target) return { effect: { code: 'drift.effect.written', params: { name: field } }, fixes: [SKIP_FIX] };
  const params = { name: formatPath(row.target.path), type: formatTypeName(row.target.type) };
  const newType = (row.target.exists && context.findAutomaticType(field)) || params.type;
  if (newType !== params.type) {
    const fixes = [listRetypeFixes, listNewFieldFixes].flatMap((list) => list(params.name, newType, context));
    return { effect: { code: 'drift.effect.keepsType', params }, fixes: [...fixes, SKIP_FIX] };
  }
  const canKeepType = !row.target.exists && oldTargetType !== undefined && oldTargetType !== params.type;
  const fixes: Fix[] = canKeepType
    ? [{ label: { code: 'drift.fix.keepType', params: { type: oldTargetType } }, field: { type: oldTargetType } }]
    : [];
  return { effect: { code: 'drift.effect.writtenAs', params }, fixes };
}

const REVIEWERS = { added: reviewAddedField, removed: reviewRemovedField, retyped: reviewRetypedField };

/** The children of a map or of JSON text are extracted copies, so an entry for them does not include their container. */
const hasDeclaredMembers = ({ hasChildren, sourceType }: MappedField): boolean =>
  hasChildren && ['struct', 'point'].includes(getInnermostElementType(sourceType!).kind);

/**
 * Returns the fix that lists every written field except the added ones, and skips all others. Leaves are listed, because
 * an entry for an object would include its future members.
 */
function buildLockFix({ job, mapping }: MappedJob, { changes }: SchemaDrift): Fix | undefined {
  const hasOtherBlocker = mapping.findings.some(
    ({ severity, message }) => severity === 'blocked' && !DRIFT_BLOCKERS.test(message.code),
  );
  if (job.otherFields === 'skip' || hasOtherBlocker) return undefined;
  // An entry for an id would disable the check that it contains no skipped value.
  const hasUnlistedId = mapping.fields.some((row) => row.isMetadata && row.included && row.entryIndex === undefined);
  if (hasUnlistedId && mapping.fields.some((row) => row.isSkippedByName)) return undefined;
  const addedNames = new Set(changes.filter((change) => getChangeKind(change) === 'added').map(({ field }) => field));
  const formatFieldName = createFieldNameFormatter(mapping.fields);
  const add = mapping.fields
    .filter((row) => row.included && row.sourceType && row.entryIndex === undefined && !hasDeclaredMembers(row))
    .filter((row) => !addedNames.has(row.from))
    .map((row) => ({ from: formatFieldName(row) }));
  return {
    label: { code: 'drift.fix.lock' },
    setting: { path: ['otherFields'], value: 'skip' },
    entries: { remove: [], add },
  };
}

/** Adds to each change what the job does with the field, and the edits that the user can choose from. */
export function reviewDrift(drift: SchemaDrift, mappedJob: MappedJob): ReviewedDrift {
  const { job, mapping, target } = mappedJob;
  const newTarget = { store: target.store, exists: false, fields: [], addsFields: true, findings: [] };
  let automaticRows: Map<string, MappedField> | undefined;
  const context: ReviewContext = {
    ...mappedJob,
    rowsByName: indexRowsByName(mapping.fields),
    addedChangesByType: Map.groupBy(
      drift.changes.filter((change) => getChangeKind(change) === 'added'),
      ({ newType }) => newType,
    ),
    findAutomaticType(field) {
      automaticRows ??= indexRowsByName(mapRows({ job, source: mapping.source, target: newTarget }).fields);
      const type = automaticRows.get(field)?.target?.type;
      return type && formatTypeName(type);
    },
  };
  const addEdits = (fix: Fix, field?: MappedField): DriftFix => ({
    ...fix,
    edits: buildFixEdits(job, mapping.fields, [{ fix, field }]),
  });
  const lockFix = buildLockFix(mappedJob, drift);
  return {
    sinceRun: drift.sinceRun,
    changes: drift.changes.map((change, index) => {
      const { effect, fixes } = REVIEWERS[getChangeKind(change)](change, context);
      const row = context.rowsByName.get(change.field);
      return { ...change, effect, fixes: index < MAX_FIXED_CHANGES ? fixes.map((fix) => addEdits(fix, row)) : [] };
    }),
    lockFix: lockFix && addEdits(lockFix),
  };
}
