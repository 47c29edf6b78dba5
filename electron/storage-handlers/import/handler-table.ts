import type { MessageCode, MessageParams } from '#shared/i18n/message.ts';
import { matchesWildcard, findNearestName } from '#shared/mapping/names.ts';
import type { FieldEntry, Job, SourceSpec } from '#shared/model/job.ts';
import type { ScriptFinding } from '#shared/model/script-import.ts';
import type { ColumnDefinition, CreateTable, Property } from '../parse/statement.ts';
import type { ScriptResources } from './es-hadoop-resources.ts';

/** The job settings that one storage handler derives from a table definition. */
export interface HandlerTable {
  /**
   * Returns the source spec, and a function that returns the field entry of a column followed by those of its members.
   */
  buildSource(): { from: SourceSpec; listFieldEntries: (column: ColumnDefinition) => FieldEntry[] } & Pick<
    Job,
    'unsupported'
  >;
  /**
   * Returns a job without `from` that writes the table's columns. The source must provide them under their lower-case
   * names.
   */
  buildTarget(): Omit<Job, 'from'>;
}

/** Imports the definition of `table`. `address` overrides the store address in the script. */
export type HandlerImporter = (
  table: CreateTable,
  settings: HandlerSettings,
  address: string | undefined,
  resources: ScriptResources,
) => HandlerTable;

/** Matches Hive's internal table properties, which SHOW CREATE TABLE prints. */
export const HIVE_INTERNAL_PROPERTY_PATTERN =
  /^(transient_lastDdlTime|COLUMN_STATS_ACCURATE|num(Files|Rows|Partitions|FilesErasureCoded)|(raw|total)(Data)?Size|last_modified_\w+|bucketing_version|serialization\.format|external\.table\.purge|EXTERNAL|TRANSLATED_TO_EXTERNAL|discover\.partitions|storage_handler|comment|transactional|DO_NOT_UPDATE_STATS|STATS_GENERATED\w*)$/i;

/** Matches the table properties with which Hive itself changes what a statement reads or writes. */
const HIVE_BEHAVIOR_PROPERTY_PATTERN = /^(immutable|columns(\..*)?|skip\.(header|footer)\..*)$/i;

/** Whether `name` is free-form metadata such as `creator`, which neither Hive nor a handler reads. */
export const isFreeFormProperty = (name: string): boolean =>
  !name.includes('.') && !HIVE_BEHAVIOR_PROPERTY_PATTERN.test(name);

/** Limits typo detection, so that a real setting that is not listed is never reported as a misspelling. */
const MAX_TYPO_EDIT_COUNT = 2;

type Classification = [status: ScriptFinding['status'], code: MessageCode, params?: MessageParams];

/** Classifies the property `name`, which the handler's importer has not consumed. An unknown one blocks its jobs. */
function classifyProperty(name: string, { reasons, exclusivePrefix }: KnownSettings): Classification {
  const entries = Object.entries(reasons) as [MessageCode, string[]][];
  const [reason] = entries.find(([, patterns]) => patterns.some((pattern) => matchesWildcard(pattern, name))) ?? [];
  if (reason) return [reason === 'script.login' || reason === 'script.blocks' ? 'unsupported' : 'unneeded', reason];
  if (HIVE_INTERNAL_PROPERTY_PATTERN.test(name)) return ['unneeded', 'script.hive-own'];
  if (HIVE_BEHAVIOR_PROPERTY_PATTERN.test(name)) return ['unsupported', 'script.blocks'];
  const near = findNearestName(
    name,
    entries.flatMap(([, patterns]) => patterns),
    exclusivePrefix ? {} : { maxEditCount: MAX_TYPO_EDIT_COUNT },
  );
  if (near !== undefined) return ['misspelt', 'script.misspelt', { near }];
  if (exclusivePrefix && name.toLowerCase().startsWith(exclusivePrefix)) return ['misspelt', 'script.no-such-setting'];
  return exclusivePrefix || isFreeFormProperty(name)
    ? ['ignored', 'script.not-the-handlers']
    : ['unsupported', 'script.unknown-setting'];
}

/**
 * The properties of a handler table, with a finding for each. Findings never include a value, because it may be a
 * secret.
 */
export class HandlerSettings {
  readonly #properties = new Map<string, Property>();
  readonly #findings = new Map<string, ScriptFinding>();
  readonly #table: CreateTable & { offset: number };
  readonly #getLineNumber: (offset: number) => number;
  readonly #classifications = new Map<string, Classification>();

  constructor(
    table: CreateTable & { offset: number },
    knownSettings: KnownSettings,
    getLineNumber: (offset: number) => number,
  ) {
    this.#table = table;
    this.#getLineNumber = getLineNumber;
    for (const property of table.properties) {
      if (this.#properties.has(property.name)) this.addFinding(property.name, 'duplicate', 'script.set-twice');
      this.#properties.set(property.name, property);
      this.#classifications.set(property.name, classifyProperty(property.name, knownSettings));
    }
  }

  getValue(name: string): string | undefined {
    return this.#properties.get(name)?.value.trim();
  }

  /** Returns the value of the first of `names` that is set, and records that it maps to `jobKey`. */
  consumeValue(jobKey: string, ...names: string[]): string | undefined {
    const name = names.find((candidate) => this.getValue(candidate));
    if (name !== undefined) this.addFinding(name, 'used', 'script.used', { key: jobKey });
    return name && this.getValue(name);
  }

  consumeFlag(jobKey: string, name: string): boolean {
    return /^(true|yes|on|1)$/i.test(this.consumeValue(jobKey, name) ?? '');
  }

  /** Marks each of `names` that is set as unsupported, and returns those names for the job's `unsupported` list. */
  markUnsupported(...names: string[]): string[] {
    const presentNames = names.filter((name) => this.#properties.get(name)?.value);
    for (const name of presentNames) {
      this.#findings.delete(`used ${name}`);
      this.addFinding(name, 'unsupported', 'script.blocks');
    }
    return presentNames;
  }

  addFinding(subject: string, status: ScriptFinding['status'], code: MessageCode, params?: MessageParams): void {
    const line = this.#getLineNumber(this.#properties.get(subject)?.offset ?? this.#table.offset);
    this.#findings.set(`${status} ${subject}`, {
      subject,
      status,
      line,
      table: this.#table.table.table,
      message: { code, params },
    });
  }

  /** Returns the properties that block every job of the table. Credentials do not, because a saved connection has them. */
  listBlockingNames(): string[] {
    return [...this.#classifications]
      .filter(([, [status, code]]) => status === 'unsupported' && code !== 'script.login')
      .map(([name]) => name);
  }

  /** Adds a finding for every property without one, and returns all findings. */
  listFindings(): ScriptFinding[] {
    const reportedNames = new Set(
      [...this.#findings.values()].filter(({ status }) => status !== 'duplicate').map(({ subject }) => subject),
    );
    for (const [name, classification] of this.#classifications)
      if (!reportedNames.has(name)) this.addFinding(name, ...classification);
    return [...this.#findings.values()].sort((left, right) => left.line - right.line);
  }
}

export interface KnownSettings {
  /** The handler's settings, grouped by the message that reports them if no job key uses them. */
  reasons: Partial<Record<MessageCode, string[]>>;
  /** Set if the handler reads only the settings in `reasons`, which all have this prefix, and ignores any other. */
  exclusivePrefix?: string;
}

/** Splits `names` at whitespace and prepends `prefix` to each name. A trailing `*` in a name matches any suffix. */
export const prefixNames = (prefix: string, names: string): string[] =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => prefix + name);

/** Returns `url` without its credentials, which belong in a saved connection. */
export const stripCredentials = (url: string): string => url.replace(/^(\w+:\/\/)?[^/]*@/, '$1');

export const parseList = (text = ''): string[] =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
