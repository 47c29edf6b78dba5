import type { TargetSpec } from '#shared/model/job.ts';
import type { Json } from '#shared/model/json.ts';
import { isResponseError, UNAVAILABLE_STATUSES } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import type { Settings } from '../index-info.ts';
import { memoizeAsync } from '../memoize-async.ts';
import { areNamesOverlapping } from './mapped-fields.ts';

type ProcessorOptions = Record<string, Json | undefined>;
type Processor = Record<string, ProcessorOptions>;

interface PipelineDefinition {
  processors?: Processor[];
  on_failure?: Processor[];
}

/** The effects of an index's ingest pipelines on a document. */
export interface PipelineEffects {
  /** The ids of the pipelines that run, including the pipelines that other pipelines call. */
  ids: string[];
  /**
   * True if a pipeline is unreadable or has a processor that is not in `PROCESSORS`, and may therefore change any
   * field.
   */
  isOpaque: boolean;
  /** The dotted names of the fields that a processor may set, change or remove. */
  changedFields: string[];
  /** The subset of `changedFields` whose value may change again if the processed document is indexed again. */
  nonIdempotentFields: string[];
}

interface ProcessorRule {
  /** Returns the fields that the processor writes. An undefined element means that the fields are unknown. */
  getOutputs: (options: ProcessorOptions) => (Json | undefined)[];
  /** Returns whether running the processor again on its own output leaves the document unchanged. */
  isIdempotent: (options: ProcessorOptions) => boolean;
}

const createRules = (names: string, rule: ProcessorRule) => names.split(' ').map((name) => [name, rule] as const);
const getTargetOrField = ({ target_field, field }: ProcessorOptions) => [target_field ?? field];

const createDerivingRule = (defaultTarget?: string): ProcessorRule => ({
  getOutputs: ({ target_field }) => [target_field ?? defaultTarget],
  isIdempotent: ({ target_field = defaultTarget, field, fields }) => ![field, fields].flat().includes(target_field),
});

const PROCESSORS = new Map<string, ProcessorRule>([
  ...createRules('drop fail terminate', { getOutputs: () => [], isIdempotent: () => true }),
  ...createRules('lowercase uppercase trim convert sort', { getOutputs: getTargetOrField, isIdempotent: () => true }),
  ...createRules('gsub split join urldecode html_strip bytes redact', {
    getOutputs: getTargetOrField,
    isIdempotent: ({ target_field, field }) => (target_field ?? field) !== field,
  }),
  ['append', { getOutputs: ({ field }) => [field], isIdempotent: (options) => options.allow_duplicates === false }],
  ['remove', { getOutputs: ({ field }) => [field].flat(), isIdempotent: () => true }],
  ['rename', { getOutputs: ({ field, target_field }) => [field, target_field], isIdempotent: () => true }],
  [
    'set',
    {
      getOutputs: ({ field }) => [field],
      isIdempotent: ({ field, value = '' }) =>
        !new RegExp(`\\{\\{+\\s*(_source\\.)?${RegExp.escape(field as string)}\\b`).test(JSON.stringify(value)),
    },
  ],
  ['date', createDerivingRule('@timestamp')],
  ['enrich', createDerivingRule()],
  ['fingerprint', createDerivingRule('fingerprint')],
  ['geoip', createDerivingRule('geoip')],
  ['user_agent', createDerivingRule('user_agent')],
]);

/** Matches a template, a metadata field such as `_index`, and any other name that is not a plain dotted path. */
const NON_LITERAL_FIELD = /^_|[{[]|\.\d+(\.|$)/;

const isPipelineId = (id: Json | undefined): id is string => typeof id === 'string' && id !== '' && id !== '_none';

/**
 * Returns the pipelines that the server runs for an index request. The job's `pipeline` replaces the default pipeline.
 */
export function getPipelineIds({ pipeline }: Pick<TargetSpec<'elasticsearch'>, 'pipeline'>, settings: Settings) {
  return [pipeline ?? settings['index.default_pipeline'], settings['index.final_pipeline']].filter(isPipelineId);
}

/** Whether indexing a stored value of the field `name` again may change it. */
export const reprocessesField = ({ isOpaque, nonIdempotentFields }: PipelineEffects, name: string): boolean =>
  isOpaque || nonIdempotentFields.some((field) => areNamesOverlapping(field, name));

/** Reads each ingest pipeline once. */
export class PipelineCatalog {
  readonly #server: SearchServer;
  readonly #loaders = new Map<string, () => Promise<PipelineDefinition | 'missing' | 'unreadable'>>();

  constructor(server: SearchServer) {
    this.#server = server;
  }

  /**
   * Returns whether the pipeline `id` does not exist. An account may be allowed to use a pipeline but not to read it,
   * so an unreadable pipeline does not count as missing.
   */
  async isMissing(id: string | undefined): Promise<boolean> {
    return isPipelineId(id) && (await this.#loadPipeline(id)) === 'missing';
  }

  async getEffects(ids: string[]): Promise<PipelineEffects> {
    const effects: PipelineEffects = { ids: [], isOpaque: false, changedFields: [], nonIdempotentFields: [] };
    for (const id of ids) await this.#addPipeline(id, effects);
    return effects;
  }

  async #addPipeline(id: string, effects: PipelineEffects): Promise<void> {
    if (effects.ids.includes(id)) return;
    effects.ids.push(id);
    const definition = id.includes('{') ? 'unreadable' : await this.#loadPipeline(id);
    if (definition === 'unreadable') effects.isOpaque = true;
    else if (definition !== 'missing')
      await this.#addProcessors([...(definition.processors ?? []), ...(definition.on_failure ?? [])], effects);
  }

  async #addProcessors(processors: Processor[], effects: PipelineEffects): Promise<void> {
    for (const [type, options] of processors.flatMap((processor) => Object.entries(processor))) {
      await this.#addProcessors((options.on_failure ?? []) as Processor[], effects);
      if (type === 'pipeline') {
        await this.#addPipeline(options.name as string, effects);
        continue;
      }
      const rule = PROCESSORS.get(type);
      const outputs = rule?.getOutputs(options);
      if (rule && outputs?.every((name): name is string => typeof name === 'string' && !NON_LITERAL_FIELD.test(name))) {
        effects.changedFields.push(...outputs);
        if (!rule.isIdempotent(options)) effects.nonIdempotentFields.push(...outputs);
      } else effects.isOpaque = true;
    }
  }

  #loadPipeline(id: string) {
    const fetchPipeline = async () => {
      try {
        const path = `/_ingest/pipeline/${encodeURIComponent(id)}`;
        return (await this.#server.requestJson<Record<string, PipelineDefinition>>({ path }))[id] ?? 'unreadable';
      } catch (error) {
        if (!isResponseError(error, ...UNAVAILABLE_STATUSES)) throw error;
        return error.status === 404 ? 'missing' : 'unreadable';
      }
    };
    return this.#loaders.getOrInsertComputed(id, () => memoizeAsync(fetchPipeline))();
  }
}
