import { formatFinding } from '#shared/i18n/format-finding.ts';
import type { Translate } from '#shared/i18n/translate.ts';
import type { ReviewedDrift } from '#shared/model/drift.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { Plan, Preview } from '#shared/model/plan.ts';
import { formatCount, formatDatasetLines, formatDatasetRef, formatFieldChange } from '../service/format-receipt.ts';
import { formatFix } from './format-fix.ts';
import { truncateToWidth, formatTable } from './text-layout.ts';

const VALUE_WIDTH = 36;
const SEVERITIES = ['blocked', 'warning', 'note'] as const;

const indentLines = (lines: string[]) => lines.map((line) => `  ${line}`);

function formatExample({ value: fullValue, key }: NonNullable<Finding['example']>, t: Translate): string | undefined {
  const value = truncateToWidth(fullValue, VALUE_WIDTH * 2);
  if (key === undefined) return value ? t('cli.example', { value }) : undefined;
  return t(value ? 'cli.exampleOf' : 'cli.exampleIn', { value, key });
}

export function formatFindingLines(findings: Finding[], t: Translate): string[] {
  const sorted = SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity));
  return sorted.flatMap((finding) => {
    const { severity, field, example, fix, loss, message } = finding;
    const detailLines = [
      example && formatExample(example, t),
      fix && t('cli.fix', { fix: formatFix(fix, field, t) }),
      loss === 'unaccepted' ? t('cli.acceptLoss', { code: message.code }) : undefined,
    ];
    return [
      t(`cli.finding.${severity}`, { text: formatFinding(finding, t) }),
      ...indentLines(detailLines.filter((line) => line !== undefined)),
    ];
  });
}

function formatDriftLines({ sinceRun, changes, lockFix }: ReviewedDrift, t: Translate): string[] {
  const changeLines = changes.flatMap((change) => [
    formatFieldChange(change, t),
    ...indentLines([
      t(change.effect.code, change.effect.params),
      ...change.fixes.map((fix) => t('cli.fix', { fix: formatFix(fix, change.field, t) })),
    ]),
  ]);
  const lockLines = lockFix ? [t('cli.fix', { fix: formatFix(lockFix, undefined, t) })] : [];
  return [t('drift.since', { run: sinceRun }), ...indentLines([...changeLines, ...lockLines])];
}

export function formatPlanLines(plan: Plan, t: Translate): string[] {
  const fields = plan.fields.map(({ from, sourceType, to, type, isKey, verdict }) => [
    from,
    truncateToWidth(sourceType ?? '', VALUE_WIDTH),
    to ?? '',
    truncateToWidth(type ?? '', VALUE_WIDTH),
    [
      to === undefined && !isKey ? t('cli.skipped') : t(`cli.verdict.${verdict}`),
      ...(isKey ? [t('cli.key')] : []),
    ].join(', '),
  ]);
  const heading = [t('cli.column.source'), t('cli.column.type'), t('cli.column.target'), t('cli.column.type'), ''];
  const paragraphs = [
    [
      `${formatDatasetRef(plan.from)} → ${formatDatasetRef(plan.to)} (${plan.mode})`,
      ...indentLines([
        ...formatDatasetLines(plan, t),
        ...(plan.production ? [t('preflight.production', { name: plan.to.connection })] : []),
        ...plan.actions.map(({ code, params }) => t(code, params)),
        ...(plan.addedFields ? [t('summary.addedFields', { fields: plan.addedFields.join(', ') })] : []),
        ...(plan.estimatedRowCount === null
          ? []
          : [t('cli.estimate', { count: plan.estimatedRowCount, rows: formatCount(plan.estimatedRowCount) })]),
        t('summary.timezone', { timezone: plan.timezone }),
      ]),
    ],
    indentLines(formatTable([heading, ...fields])),
    plan.definition ? [plan.definition.text] : [],
    plan.drift ? formatDriftLines(plan.drift, t) : [],
    formatFindingLines(plan.findings, t),
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}

/** Formats `value` for a table. Quotes distinguish an empty string from a missing value, and "NULL" from NULL. */
function formatCell(value: string | null | undefined): string {
  if (value === undefined) return '';
  if (value === null) return 'NULL';
  return truncateToWidth(value === '' || value === 'NULL' ? `"${value}"` : value, VALUE_WIDTH);
}

/**
 * Formats a preview with one line per field and one column per row, because there are usually more fields than rows.
 */
export function formatPreviewLines({ plan, rows }: Preview, t: Translate): string[] {
  const names = [...new Set(rows.flatMap(({ values }) => Object.keys(values)))];
  const heading = ['', ...rows.map(({ key }, index) => (key === undefined ? `#${index + 1}` : formatCell(key)))];
  const problems = rows.flatMap((row, index) =>
    row.problems.map(({ field, reason }) =>
      t('cli.wouldReject', { row: heading[index + 1]!, text: formatFinding({ field, message: reason }, t) }),
    ),
  );
  const grid = formatTable([
    heading,
    ...names.map((name) => [name, ...rows.map(({ values }) => formatCell(values[name]))]),
  ]);
  const emptyResultLines = plan.blocked ? [] : [t('cli.noRows')];
  const body = rows.length > 0 ? grid : emptyResultLines;
  return [
    ...body,
    ...problems,
    ...formatFindingLines(
      plan.findings.filter(({ severity }) => severity !== 'note'),
      t,
    ),
  ];
}
