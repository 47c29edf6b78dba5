import type { Finding } from '#shared/model/finding.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { hasDefinition, listDefinitionReferences } from '../analysis.ts';
import { isResponseError, UNAVAILABLE_STATUSES } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import type { Settings } from '../index-info.ts';

/** Returns false if the server cannot be asked, as without the privilege for the analyze API. */
async function isAnalyzerUnknown(server: SearchServer, analyzer: string): Promise<boolean> {
  try {
    await server.api.indices.analyze({ analyzer, text: 'a' });
    return false;
  } catch (error) {
    if (!isResponseError(error, ...UNAVAILABLE_STATUSES)) throw error;
    return /failed to find (global )?analyzer/i.test(error.message);
  }
}

/** Blocks each new field whose analyzer is neither defined by one of `indexSettings` nor provided by the server. */
export async function checkAnalyzers(
  server: SearchServer,
  { fields }: WriteSchema,
  indexSettings: Settings[],
): Promise<Finding[]> {
  const findings: Finding[] = [];
  const newFields = fields.filter(({ exists }) => !exists);
  for (const [analyzer, analyzedFields] of Map.groupBy(newFields, (field) => field.analyzer)) {
    if (analyzer === undefined) continue;
    const isDefined = listDefinitionReferences({ analyzer }).some(([, definition]) =>
      indexSettings.some((settings) => hasDefinition(settings, definition)),
    );
    if (isDefined || !(await isAnalyzerUnknown(server, analyzer))) continue;
    for (const { from } of analyzedFields) {
      findings.push({
        severity: 'blocked',
        field: from,
        message: { code: 'es.plan.unknownAnalyzer', params: { analyzer } },
        fix: { label: { code: 'es.fix.standardAnalyzer' }, field: { analyzer: 'standard' } },
      });
    }
  }
  return findings;
}
