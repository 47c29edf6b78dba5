import { isMap, isScalar } from 'yaml';
import { dialects } from '../connectors/dialects.ts';
import { connectorDefinitions, STORE_KINDS } from '../connectors/registry.ts';
import { listFilterKeys } from '../connectors/spec-settings.ts';
import { ForagerError } from '../model/errors.ts';
import { type Job, JOB_VERSION, type SourceSpec, type TargetSpec } from '../model/job.ts';
import type { ParameterDeclaration } from '../model/parameters.ts';
import type { StoreKind } from '../model/store-kind.ts';
import { isBlankNode, type JobDocument, type JobProblem, parseJobDocument } from './job-document.ts';
import { parametersSection, type Section, settingsSection, type Side, getSideSection } from './job-schema.ts';
import { findSecretProblems, mayContainSecret } from './job-secrets.ts';
import { substituteSqlParameters, substituteParameters, hasConfusableCharacter } from './parameters.ts';
import { type ParameterOptions, type ResolvedParameters, resolveParameters } from './resolve-parameters.ts';
import { substituteDslStringParameters, substituteSearchQueryParameters } from './search-parameters.ts';
import { chooseSettingEncoder } from './setting-parameters.ts';
import { type Entry, type ParameterSubstituter, type KeyPath, formatKeyPath, ValueReader } from './value-reader.ts';

/** The sections of a job that could be parsed. The GUI uses the source while the target is still undefined. */
export interface JobDraft {
  from?: SourceSpec;
  to?: TargetSpec;
  settings?: Omit<Job, Side>;
  problems: JobProblem[];
  parameters: string[];
  /** Undefined if the file or its `params` section cannot be read. */
  resolvedParameters?: ResolvedParameters;
}

const SETTING_KEYS = Object.keys(settingsSection.schema.properties!);
const TOP_LEVEL_KEYS = ['version', 'from', 'to', ...SETTING_KEYS, 'params'];

/** Validates the job file `text` and substitutes `params`. Throws the first problem as a `usage` error. */
export function parseJob(text: string, params: Record<string, string> = {}, options?: ParameterOptions): Job {
  const { from, to, settings, problems } = readJob(parseJobDocument(text), params, options);
  if (problems[0]) throw new ForagerError('usage', problems[0].code, problems[0].params);
  return { from: from!, to: to!, ...settings };
}

/** Returns the names of the parameters in the job file `text`, in order of first use. */
export const listJobParameters = (text: string): string[] => readJob(parseJobDocument(text), {}).parameters;

export function readJob(file: JobDocument, params: Record<string, string>, options: ParameterOptions = {}): JobDraft {
  if (file.syntaxProblems.length > 0) return { problems: file.syntaxProblems, parameters: [] };
  const secretProblems = findSecretProblems(file);
  if (secretProblems.length > 0) return { problems: secretProblems, parameters: [] };
  try {
    const { resolvedParameters, problems } = readParameters(file, params, options);
    const reader = new ValueReader(file, resolvedParameters?.substitutions ?? params);
    const sections = readSections(file, reader);
    const settings = sections?.settings;
    if (settings && settings.timezone === undefined && resolvedParameters?.hasRelativeDate)
      settings.relativeDateTimezone = resolvedParameters.dateReference.zone.name;
    const isNewerVersion = reader.problems[0]?.code === 'job.newerVersion';
    return {
      ...sections,
      problems: isNewerVersion ? reader.problems : [...problems, ...reader.problems],
      parameters: [...reader.parameters],
      resolvedParameters,
    };
  } catch (error) {
    if (!(error instanceof ForagerError)) throw error;
    return { problems: [error.record], parameters: [] };
  }
}

/** Reads the `params` section, in which nothing is substituted, and applies it to `params`. */
function readParameters(
  file: JobDocument,
  params: Record<string, string>,
  options: ParameterOptions,
): Pick<JobDraft, 'resolvedParameters' | 'problems'> {
  const root = file.document.contents;
  if (!isMap(root)) return { problems: [] };
  const reader = new ValueReader(file, {});
  const entries = [{ name: 'params', key: root, value: root.get('params', true) }];
  const section = readSection(file, reader, parametersSection, entries, [], root, (text) => text);
  if (!section) return { problems: reader.problems };
  const timezoneNode = reader.resolveAlias(root.get('timezone', true));
  const timezoneText = isScalar(timezoneNode) && !isBlankNode(timezoneNode) ? String(timezoneNode.value) : undefined;
  const declarations = (section.params ?? {}) as Record<string, ParameterDeclaration>;
  const resolvedParameters = resolveParameters(declarations, params, timezoneText, options);
  const problems = resolvedParameters.problems.map((problem) =>
    file.createProblem(root.getIn(['params', problem.name], true), problem.code, problem.params),
  );
  return { resolvedParameters, problems };
}

const createSettingSubstituter =
  (store?: StoreKind): ParameterSubstituter =>
  (text, path, resolveParameter) =>
    substituteParameters(text, resolveParameter, chooseSettingEncoder(path, store));

function readSections(file: JobDocument, reader: ValueReader): Partial<JobDraft> | undefined {
  const root = file.document.contents;
  if (!isMap(root)) return reader.reportProblem(root, 'job.notAJob');
  const entries = reader.readEntries(root);
  const findEntry = (name: string) => entries.find((entry) => entry.name === name && !isBlankNode(entry.value));

  const version = findEntry('version');
  const versionNumber = isScalar(version?.value) ? Number(version.value.value) : NaN;
  // A newer version may define keys that are unknown to this version, so no other problems are reported.
  if (versionNumber > JOB_VERSION)
    return reader.reportProblem(version?.key, 'job.newerVersion', { version: versionNumber });
  if (version && versionNumber !== JOB_VERSION)
    reader.reportProblem(version.key, 'job.badVersion', { version: JOB_VERSION });

  for (const entry of entries.filter(({ name }) => !TOP_LEVEL_KEYS.includes(name))) {
    const expectedSide = (['to', 'from'] as const).find((side) => listAllStoreKeys(side).includes(entry.name));
    if (expectedSide) reader.reportProblem(entry.key, 'job.misplacedKey', { key: entry.name, home: expectedSide });
    else reader.reportUnknownKey(entry, TOP_LEVEL_KEYS);
  }
  const readRequiredSide = (side: Side) => {
    const entry = findEntry(side);
    return entry ? readSide(file, reader, side, entry) : reader.reportProblem(root, 'job.missingSide', { key: side });
  };
  const from = readRequiredSide('from');
  const hasSourceParameter = reader.parameters.size > 0;
  const to = readRequiredSide('to');
  if (to && hasSourceParameter && 'mode' in to && to.mode === 'sync') Object.assign(to, { hasSourceParameter });
  const settingEntries = entries.filter(({ name }) => SETTING_KEYS.includes(name));
  return {
    from: from as SourceSpec | undefined,
    to: to && (('mode' in to ? to : { ...to, mode: 'append', isDefaultMode: true }) as TargetSpec),
    settings: readSection(file, reader, settingsSection, settingEntries, [], root, createSettingSubstituter()),
  };
}

const listAllStoreKeys = (side: Side) => [
  ...new Set(STORE_KINDS.flatMap((store) => Object.keys(getSideSection(store, side).schema.properties!))),
];

function readSide(file: JobDocument, reader: ValueReader, side: Side, { key, value }: Entry): object | undefined {
  const node = reader.resolveAlias(value);
  if (!isMap(node)) return reader.reportProblem(key, 'job.expectedKeys', { key: side });
  const initialProblemCount = reader.problems.length;
  const entries = reader.readEntries(node);
  const [store, secondStore] = STORE_KINDS.filter((kind) => entries.some(({ name }) => name === kind));
  if (secondStore) return reader.reportProblem(key, 'job.twoStores', { key: side, first: store!, second: secondStore });
  if (!store) {
    const unknownEntry = entries.find(({ name }) => !listAllStoreKeys(side).includes(name));
    if (unknownEntry) reader.reportUnknownKey(unknownEntry, [...STORE_KINDS]);
    return reader.reportProblem(key, 'job.noStore', { key: side, stores: STORE_KINDS.join(', ') });
  }
  const section = getSideSection(store, side);
  const sideEntries = entries.filter((entry) => {
    if (!SETTING_KEYS.includes(entry.name) || entry.name in section.schema.properties!) return true;
    return reader.reportProblem(entry.key, 'job.keyBelongsAtTop', { key: entry.name });
  });
  const values = readSection(
    file,
    reader,
    section,
    sideEntries,
    [side],
    key,
    side === 'from' ? createSourceSubstituter(store) : createSettingSubstituter(store),
  );
  if (!values) return undefined;

  const language = dialects[store].capabilities.queryLanguage;
  for (const { name, key } of sideEntries) {
    const text = values[name];
    if (typeof text !== 'string') continue;
    // A parameter's value can add a secret that the file does not contain.
    if (mayContainSecret(name, text)) reader.reportProblem(key, 'job.secret', { key: name });
    if (language !== 'none' && listFilterKeys(store).includes(name) && hasConfusableCharacter(text, language))
      reader.reportProblem(key, 'job.lookAlikeInFilter', { key: name });
  }
  const { [store]: connection, ...settings } = values;
  const spec = connectorDefinitions[store].connection
    ? { store, connection: String(connection).trim(), ...settings }
    : { store, connection: '', ...values };
  const sourceProblem = side === 'from' ? dialects[store].checkSource?.(spec as SourceSpec) : undefined;
  if (sourceProblem) reader.reportProblem(key, sourceProblem.code, sourceProblem.params);
  return reader.problems.length === initialProblemCount ? spec : undefined;
}

function createSourceSubstituter(store: StoreKind): ParameterSubstituter {
  const language = dialects[store].capabilities.queryLanguage;
  const substituteInSetting = createSettingSubstituter(store);
  return (text, path, resolveParameter) => {
    if (language === 'none' || !listFilterKeys(store).includes(String(path[1])))
      return substituteInSetting(text, path, resolveParameter);
    if (path.length > 2) return substituteDslStringParameters(text, path.slice(2), resolveParameter);
    return language === 'sql'
      ? substituteSqlParameters(text, resolveParameter)
      : substituteSearchQueryParameters(text, resolveParameter);
  };
}

function readSection(
  file: JobDocument,
  reader: ValueReader,
  { schema, validator }: Section,
  entries: Entry[],
  path: KeyPath,
  parentNode: unknown,
  substitute: ParameterSubstituter,
): Record<string, unknown> | undefined {
  const initialProblemCount = reader.problems.length;
  const value = reader.readObject(entries, schema, path, parentNode, substitute);
  if (reader.problems.length > initialProblemCount) return undefined;
  const result = validator.safeParse(value);
  if (result.success) return result.data as Record<string, unknown>;

  // `reader` has validated the keys and types, so the issue is an empty string or list, or a number out of range.
  const issue = result.error.issues[0]!;
  const issuePath = [...path, ...(issue.path as KeyPath)];
  const ancestorNodes = issuePath.map((_, level) =>
    file.document.getIn(issuePath.slice(0, issuePath.length - level), true),
  );
  const invalidValue = issue.path.reduce<unknown>(
    (parentValue, key) => (parentValue as Record<PropertyKey, unknown>)[key],
    value,
  );
  const code = typeof invalidValue === 'number' ? 'job.outOfRange' : 'job.emptyValue';
  return reader.reportProblem(ancestorNodes.find(Boolean) ?? parentNode, code, {
    key: formatKeyPath(issuePath),
    value: typeof invalidValue === 'number' ? invalidValue : '',
  });
}
