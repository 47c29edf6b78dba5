import { getLossCode } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { FieldRows } from '#renderer/state/mapping/field-rows.ts';

export interface FindingGroup {
  id: string;
  severity: Finding['severity'];
  members: FieldRows['findings'];
}

const SEVERITY_ORDER = ['blocked', 'warning', 'note'];

/** Groups `findings` by cause and fix, most severe first, so that one click can fix a whole group. */
export function groupFindings(findings: FieldRows['findings']): FindingGroup[] {
  const groups = new Map<string, FindingGroup>();
  for (const member of findings) {
    const { severity, message, cause, fix } = member.finding;
    const id = JSON.stringify([
      severity,
      message.code,
      cause?.code,
      getLossCode(member.finding),
      fix?.label.code,
      fix?.field?.type,
      member.row ? '' : message.params,
    ]);
    groups.getOrInsertComputed(id, () => ({ id, severity, members: [] })).members.push(member);
  }
  return [...groups.values()].sort((a, b) => SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity));
}
