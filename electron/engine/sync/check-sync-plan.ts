import type { Mapping } from '#shared/mapping/mapping.ts';
import { createFinding, type Finding } from '#shared/model/finding.ts';
import type { Job } from '#shared/model/job.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WritePlan } from '#electron/connectors/api/connector.ts';
import type { OpenTransfer } from '../open-transfer.ts';
import { toDatasetRef } from '../transfer-identity.ts';
import { findFilteredColumn } from '../verify/delete-scope.ts';

/** Blocks `deleteScope: filter` if a field of the filter cannot be read from the target's records. */
export function checkScopeFields(job: Job, { filter }: OpenTransfer, mapping: Mapping): Finding[] {
  return (job.to.deleteScope === 'filter' ? (filter?.conditions ?? []) : [])
    .filter((condition) => findFilteredColumn(mapping, condition) < 0)
    .map(({ path }) => createFinding('blocked', 'sync.scopeField', { name: formatPath(path) }));
}

/** Returns the plan of a sync, given the plan of the `upsert` that writes its rows. */
export function toSyncWritePlan(job: Job, { writeSchema }: Mapping, upsertPlan: WritePlan): WritePlan {
  const { actions, altersRecords, uncomparableFields = [] } = upsertPlan;
  const { name } = toDatasetRef(job.to);
  const findings = upsertPlan.findings.map((finding): Finding => {
    const { code, params } = finding.message;
    return params?.mode === 'upsert' ? { ...finding, message: { code, params: { ...params, mode: 'sync' } } } : finding;
  });
  if (altersRecords) findings.push(createFinding('blocked', 'sync.altersRecords', { name }));
  for (const { path, from } of uncomparableFields.map((index) => writeSchema.fields[index]!)) {
    findings.push({
      ...createFinding('blocked', 'sync.uncomparableField', { name: formatPath(path) }),
      field: from,
      fix: { label: { code: 'sync.fix.skip' }, field: { skip: true } },
    });
  }
  const syncAction = { code: `sync.action.${job.to.deleteScope ?? 'all'}`, params: { name } } as const;
  return { ...upsertPlan, actions: [...actions, syncAction], findings };
}
