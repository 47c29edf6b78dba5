import { defineStoredKeys, type StoredObject } from '#shared/formats/stored-object.ts';
import { formatFinding } from '#shared/i18n/format-finding.ts';
import type { Translate } from '#shared/i18n/translate.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { ScriptFinding, ScriptImport } from '#shared/model/script-import.ts';
import { translateMessage } from './messages.ts';

interface MessageOutput {
  code: string;
  message: unknown;
}

const importKeys = defineStoredKeys<ScriptImport>({
  jobs: 'jobs',
  findings: 'findings',
  invalidStatements: 'broken',
  skippedText: 'skipped',
});

const importFindingKeys = defineStoredKeys<ScriptFinding & { code: string }>({
  subject: 'subject',
  status: 'status',
  line: 'line',
  table: 'table',
  message: 'message',
  code: 'code',
});

const syntaxErrorKeys = defineStoredKeys<MessageOutput & { line: number }>({
  line: 'line',
  code: 'code',
  message: 'message',
});

const skippedTextKeys = defineStoredKeys<ScriptImport['skippedText'][number]>({
  line: 'line',
  text: 'text',
});

const exportKeys = defineStoredKeys<{ script: string | null; findings: Finding[] }>({
  script: 'script',
  findings: 'findings',
});

const exportFindingKeys = defineStoredKeys<MessageOutput & { severity: string; field?: string }>({
  severity: 'severity',
  field: 'field',
  code: 'code',
  message: 'message',
});

/** `jobFiles` are the paths to which the jobs of `result` were written. */
export const serializeImport = (result: ScriptImport, jobFiles: string[], t: Translate): StoredObject =>
  importKeys.serialize({
    jobs: jobFiles,
    findings: result.findings.map((finding) =>
      importFindingKeys.serialize({
        ...finding,
        code: finding.message.code,
        message: translateMessage(finding.message, t),
      }),
    ),
    invalidStatements: result.invalidStatements.map(({ line, reason }) =>
      syntaxErrorKeys.serialize({ line, code: reason.code, message: translateMessage(reason, t) }),
    ),
    skippedText: result.skippedText.map(skippedTextKeys.serialize),
  });

export const serializeExport = (script: string | undefined, findings: Finding[], t: Translate): StoredObject =>
  exportKeys.serialize({
    script: script ?? null,
    findings: findings.map((finding) =>
      exportFindingKeys.serialize({
        severity: finding.severity,
        field: finding.field,
        code: finding.message.code,
        message: formatFinding(finding, t),
      }),
    ),
  });
