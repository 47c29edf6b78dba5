import { getInnermostElementType, type LogicalType } from '#shared/model/logical-type.ts';
import type { TargetField } from '#shared/model/write-schema.ts';

/** `fieldName` is visible only for a processor that was added through the Config API. */
type Processor = { class: string; name?: string; fieldName?: unknown; fieldRegex?: unknown };
type HandlerParameters = Record<string, unknown>;
type ParameterSections = Partial<
  Record<'defaults' | 'appends' | 'invariants' | '_effectiveParams_', HandlerParameters>
>;

/** The parts of the Config API's reply that determine the update chain. */
export interface ChainConfig {
  updateRequestProcessorChain?: ({ name?: string; default?: unknown; ''?: Processor[] } & HandlerParameters)[];
  updateProcessor?: Record<string, Processor> | Processor[];
  requestHandler?: Record<string, ParameterSections>;
  initParams?: (ParameterSections & { path?: string })[];
}

export interface UpdateChain {
  /**
   * - `plain`: no processor changes a document.
   * - `schemaless`: every processor belongs to the default schemaless chain, so Forager bypasses them.
   * - `custom`: the chain runs, and may change values.
   * - `unreadable`: the account cannot read the configuration. The chain runs.
   */
  kind: 'plain' | 'schemaless' | 'custom' | 'unreadable';
  /** The processors that run and may change a document. */
  processors: Processor[];
  /** `update.distrib` bypasses every processor that may change a document. */
  isBypassable: boolean;
  /** The chain may ignore or refuse a client's commit, so that only the server's own commits make documents visible. */
  mayIgnoreCommits: boolean;
}

const buildClassPattern = (...names: string[]) =>
  new RegExp(
    `^(solr|org\\.apache\\.solr)(\\.update)?(\\.processor)?\\.(${names.join('|')})(Update)?(Request)?ProcessorFactory$`,
  );

const DISTRIBUTING = buildClassPattern('Distributed', 'Run');
const NEUTRAL = buildClassPattern('Log', 'Distributed', 'Run', 'Tolerant', 'NumFieldLimiting', 'IgnoreCommitOptimize');
const COMMIT_IGNORING = buildClassPattern('IgnoreCommitOptimize');
const DEFAULTING = buildClassPattern('DefaultValue');
const BLANK_REMOVING = buildClassPattern('RemoveBlankField');
const SCHEMALESS_NAMES = [
  'UUID',
  'RemoveBlankField',
  'FieldNameMutating',
  'AddSchemaFields',
  'Parse(Boolean|Long|Double|Date)Field',
];
const SCHEMALESS = buildClassPattern(...SCHEMALESS_NAMES);
/** The processors that change only values that are sent as JSON strings. */
const TEXT_MUTATING_NAMES = ['RegexReplace', 'TrimField', 'TruncateField', 'HTMLStripField', 'Parse(Int|Float)Field'];
const TEXT_MUTATING = buildClassPattern(...TEXT_MUTATING_NAMES);
/**
 * Matches the processors that only change fields of the incoming document. Any other class may drop the document, or
 * delete other documents.
 */
const SUPPORTED = buildClassPattern(
  ...[...SCHEMALESS_NAMES, ...TEXT_MUTATING_NAMES, '(First|Last|Min|Max)FieldValue', 'CountFieldValues', 'FieldLength'],
  ...['CloneField', 'ConcatField', 'IgnoreField', 'UniqFields', 'DefaultValue', 'Timestamp', 'Template', 'URLClassify'],
);

/** Returns the configured values of the parameter `name` of `/update`. */
function listUpdateParameters({ requestHandler, initParams = [] }: ChainConfig, name: string): string[] {
  const matchesUpdate = (path = '') =>
    path.split(',').some((pattern) => /^\/(update(\/\*\*?)?|\*\*?)$/.test(pattern.trim()));
  return [requestHandler?.['/update'] ?? {}, ...initParams.filter(({ path }) => matchesUpdate(path))]
    .flatMap(({ defaults, appends, invariants, _effectiveParams_ }) => [
      defaults,
      appends,
      invariants,
      _effectiveParams_,
    ])
    .flatMap((parameters) => [parameters?.[name] ?? []].flat().map(String));
}

/** Returns whether solrconfig.xml gives a UUID processor its own field, which the Config API does not report. */
const hasUuidField = (configXml: string): boolean =>
  /UUIDUpdateProcessorFactory["'][^>]*(?<!\/)>\s*<str\s+name\s*=\s*["']fieldName/.test(
    configXml.replace(/<!--.*?-->/gs, ''),
  );

/** Determines the effect of `/update` on a document. `config` is undefined if the account cannot read it. */
export function resolveUpdateChain(config: ChainConfig | undefined, configXml = ''): UpdateChain {
  if (!config) return { kind: 'unreadable', processors: [], isBypassable: false, mayIgnoreCommits: true };
  const chainNames = listUpdateParameters(config, 'update.chain');
  const chains = (config.updateRequestProcessorChain ?? []).filter((chain) =>
    chainNames.length > 0 ? chainNames.includes(chain.name ?? '') : String(chain.default) === 'true',
  );
  const namedProcessors = Object.values(config.updateProcessor ?? {});
  const resolveReferences = (parameter: string): Processor[] =>
    [
      ...listUpdateParameters(config, parameter),
      ...chains.flatMap((chain) => (chain[parameter] as string | undefined) ?? []),
    ]
      .flatMap((names) => names.split(',').map((name) => name.trim()))
      .filter(Boolean)
      .map((name) => namedProcessors.find((processor) => processor.name === name) ?? { class: name });
  const [preProcessors, postProcessors] = [resolveReferences('processor'), resolveReferences('post-processor')];
  for (const { '': steps = [] } of chains) {
    const distributionIndex = steps.findIndex((step) => DISTRIBUTING.test(step.class));
    preProcessors.push(...steps.slice(0, Math.max(distributionIndex, 0)));
    postProcessors.push(...steps.slice(Math.max(distributionIndex, 0)));
  }
  const processors = [...preProcessors, ...postProcessors].filter((processor) => !NEUTRAL.test(processor.class));
  const isBypassable = postProcessors.every((processor) => NEUTRAL.test(processor.class));
  const mayIgnoreCommits = [...preProcessors, ...postProcessors].some((step) => COMMIT_IGNORING.test(step.class));
  if (processors.length === 0) return { kind: 'plain', processors, isBypassable, mayIgnoreCommits };
  const isSchemaless =
    isBypassable &&
    !hasUuidField(configXml) &&
    processors.every((processor) => SCHEMALESS.test(processor.class) && processor.fieldName === undefined);
  return isSchemaless
    ? { kind: 'schemaless', processors: [], isBypassable, mayIgnoreCommits }
    : { kind: 'custom', processors, isBypassable, mayIgnoreCommits };
}

/** A request that sets `update.distrib` skips the processors that precede distribution. */
export const BYPASS_CHAIN = { 'update.distrib': 'NONE' };

/** In an atomic update, `DefaultValueUpdateProcessorFactory` overwrites the stored value of a field that is not sent. */
export const listUnsupportedProcessors = ({ processors }: UpdateChain, isAtomic = false): string[] =>
  processors
    .map((processor) => processor.class)
    .filter((className) => !SUPPORTED.test(className) || (isAtomic && DEFAULTING.test(className)));

export const mayDropEmptyStrings = ({ kind, processors }: UpdateChain): boolean =>
  kind === 'unreadable' || processors.some((processor) => BLANK_REMOVING.test(processor.class));

export const isTypeSentAsText = (type: LogicalType): boolean =>
  !['boolean', 'integer', 'float'].includes(getInnermostElementType(type).kind);

/** Returns whether a known processor of `chain` may store another value in `field` than the sent value. */
export function mayAlterField(
  { processors }: UpdateChain,
  { path: [name = ''], type }: Pick<TargetField, 'path' | 'type'>,
): boolean {
  return processors.some(({ class: className, fieldName, fieldRegex }) => {
    if (SCHEMALESS.test(className)) return false;
    if (!TEXT_MUTATING.test(className)) return true;
    const hasVisibleSelector = fieldName !== undefined && fieldRegex === undefined;
    return isTypeSentAsText(type) && (!hasVisibleSelector || [fieldName].flat().includes(name));
  });
}
