import {
  type Alias,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  type YAMLMap,
} from 'yaml';
import type { MessageCode, MessageParams } from '../i18n/message.ts';
import { findNearestName, normalizeName } from '../mapping/names.ts';
import { ForagerError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { encodeName } from '../model/parameter-encoders.ts';
import { isBlankNode, isUnquotedScalar, type JobDocument, type JobProblem } from './job-document.ts';
import type { ValueSchema } from './job-schema.ts';
import { substituteParameters, type ParameterResolver } from './parameters.ts';

/**
 * Returns the key or value that `input` may be a misspelling of. `choices` is a short list, so a distant match is still
 * useful.
 */
function suggestChoice(input: string, choices: readonly string[]): string | undefined {
  const name = normalizeName(input.slice(0, 100));
  return findNearestName(name, choices, { maxEditCount: Math.max(2, name.length / 2), matchesPartially: true });
}

export type KeyPath = readonly (string | number)[];

/** Substitutes the parameters in `text`, encoded for the syntax of the job key at `path`. */
export type ParameterSubstituter = (text: string, path: KeyPath, resolveParameter: ParameterResolver) => string;

export interface Entry {
  name: string;
  key: unknown;
  value: unknown;
}

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/** Matches a leading or trailing Unicode space that YAML does not trim, and that would become part of a name. */
const UNTRIMMED_WHITESPACE = /^[\u00a0\u3000]|[\u00a0\u3000]$/;

export const formatKeyPath = (path: KeyPath): string => path.filter((key) => typeof key === 'string').join('.');

/** See `LIMITS.jobValues`. */
const countOwnValues = (node: unknown): number => 1 + (isScalar(node) ? String(node.value).length >> 6 : 0);

export const truncateText = (text: string): string => (text.length > 80 ? `${text.slice(0, 80)}…` : text);

/** Coerces YAML nodes to the types of a schema, and collects a problem for each node that does not match. */
export class ValueReader {
  readonly problems: JobProblem[] = [];
  readonly parameters = new Set<string>();
  readonly #file: JobDocument;
  readonly #params: Record<string, string>;
  #anchors?: Map<Alias, Node | undefined>;
  #remainingValueCount: number = LIMITS.jobValues;

  constructor(file: JobDocument, params: Record<string, string>) {
    this.#file = file;
    this.#params = params;
  }

  reportProblem(node: unknown, code: MessageCode, params?: MessageParams): undefined {
    this.problems.push(this.#file.createProblem(node, code, params));
  }

  /** Returns the anchored node if `node` is an alias, and otherwise `node`. */
  resolveAlias(node: unknown): unknown {
    if (!isAlias(node)) return node;
    this.#anchors ??= this.#findAnchors();
    return this.#anchors.get(node) ?? this.reportProblem(node, 'job.alias', { value: `*${truncateText(node.source)}` });
  }

  readEntries(map: YAMLMap): Entry[] {
    const entries = new Map<string, Entry>();
    for (const { key, value } of map.items) {
      const name = isScalar(key) ? String(key.value) : undefined;
      if (name === undefined) this.reportProblem(key, 'job.keyNotText');
      else if (entries.has(name)) this.reportProblem(key, 'job.repeatedKey', { key: truncateText(name) });
      else entries.set(name, { name, key, value });
    }
    return [...entries.values()];
  }

  reportUnknownKey({ name, key }: Entry, knownKeys: string[]): void {
    const [suggestion, displayName] = [suggestChoice(name, knownKeys), truncateText(name)];
    if (/^(password|passwd|pwd|api_?key|secret|token|user(name)?)$/i.test(name)) {
      this.reportProblem(key, 'job.loginKey', { key: displayName });
    } else if (suggestion) this.reportProblem(key, 'job.misspeltKey', { key: displayName, suggestion });
    else this.reportProblem(key, 'job.unknownKey', { key: displayName, known: knownKeys.join(', ') });
  }

  /** Reads an object with fixed keys. A key with a blank value is treated as omitted. */
  readObject(
    entries: Entry[],
    schema: ValueSchema,
    path: KeyPath,
    parentNode: unknown,
    substitute: ParameterSubstituter,
  ): Record<string, unknown> {
    const properties = schema.properties ?? {};
    const initialProblemCount = this.problems.length;
    const object: Record<string, unknown> = {};
    for (const entry of entries) {
      const { name, value } = entry;
      if (!Object.hasOwn(properties, name)) this.reportUnknownKey(entry, Object.keys(properties));
      // A blank value is reported if omitting it would select a default such as `append`, or remove a filter's operator.
      else if (
        !isBlankNode(value) ||
        properties[name]!.enum ||
        isNullableText(properties[name]!) ||
        schema.minProperties
      )
        object[name] = this.readValue(value, properties[name]!, [...path, name], substitute);
    }
    const missingKey = schema.required?.find((name) => !(name in object));
    if (missingKey && this.problems.length === initialProblemCount)
      this.reportProblem(parentNode, 'job.missingKey', { key: formatKeyPath([...path, missingKey]) });
    if (entries.length < (schema.minProperties ?? 0) && this.problems.length === initialProblemCount) {
      const operators = Object.keys(properties).filter((name) => !schema.required?.includes(name));
      this.reportProblem(parentNode, 'filter.noOperator', { operators: operators.join(', ') });
    }
    return object;
  }

  readValue(rawNode: unknown, schema: ValueSchema, path: KeyPath, substitute: ParameterSubstituter): unknown {
    const node = this.resolveAlias(rawNode);
    if (node === undefined) return undefined;
    this.#remainingValueCount -= countOwnValues(node);
    if (this.#remainingValueCount < 0 || path.length > LIMITS.depth) throw this.#createTooComplexError(rawNode);
    if (isNullableText(schema))
      return isBlankNode(node) ? null : this.readValue(node, { type: 'string' }, path, substitute);
    const branchSchema = schema.anyOf ? chooseBranch(schema.anyOf, node) : schema;
    const key = formatKeyPath(path);
    if (branchSchema.type === 'array' || (!branchSchema.type && isSeq(node))) {
      // A single value is coerced to a list with one item.
      const items = isSeq(node) ? node.items : [node];
      const { minItems, maxItems: length } = branchSchema;
      if (length !== undefined && length === minItems && items.length !== length)
        return this.reportProblem(node, 'job.listLength', { key, length });
      return items.map((item, index) => this.readValue(item, branchSchema.items ?? {}, [...path, index], substitute));
    }
    if (branchSchema.type === 'object' || (!branchSchema.type && isMap(node))) {
      if (!isMap(node)) return this.reportProblem(node, 'job.expectedKeys', { key });
      if (branchSchema.properties) return this.readObject(this.readEntries(node), branchSchema, path, node, substitute);
      return Object.fromEntries(
        this.readEntries(node).map((entry) => {
          const name = this.#substituteText(entry.key, entry.name, (resolveParameter) =>
            substituteParameters(entry.name, resolveParameter, encodeName),
          );
          return [
            name,
            this.readValue(
              entry.value,
              branchSchema.additionalProperties || {},
              [...path, name ?? entry.name],
              substitute,
            ),
          ];
        }),
      );
    }
    if (isBlankNode(node)) return branchSchema.type ? this.reportProblem(node, 'job.missingKey', { key }) : null;
    if (!isScalar(node)) return this.reportProblem(node, 'job.expectedOneValue', { key });
    const rawText = String(node.value);
    if (isUnquotedScalar(node) && UNTRIMMED_WHITESPACE.test(rawText)) return this.reportProblem(node, 'job.lookAlike');
    const text = this.#substituteText(node, rawText, (resolveParameter) => substitute(rawText, path, resolveParameter));
    return text === undefined ? undefined : this.#parseScalar(node, text, branchSchema, key);
  }

  #parseScalar(node: unknown, text: string, schema: ValueSchema, key: string): unknown {
    const value = truncateText(text);
    const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
    if (choices) {
      const matchesText = (choice: string) =>
        choice === text || (normalizeName(choice) || null) === normalizeName(text);
      const suggestion = suggestChoice(text, choices);
      const params = { key, value, choices: choices.join(', '), suggestion: suggestion ?? '' };
      return (
        choices.find(matchesText) ??
        this.reportProblem(node, suggestion ? 'job.misspeltValue' : 'job.unknownValue', params)
      );
    }
    switch (schema.type) {
      case 'string':
        return text;
      case 'boolean':
        return BOOLEANS.get(text.toLowerCase()) ?? this.reportProblem(node, 'job.expectedBoolean', { key, value });
      case 'integer':
      case 'number':
        if (!/^[+-]?(\d+|\d{1,3}([_,]\d{3})+)(\.\d+)?(e[+-]?\d+)?$/i.test(text)) {
          return this.reportProblem(node, 'job.expectedNumber', { key, value });
        }
        return Number(text.replace(/[_,]/g, ''));
      default:
        if (!isUnquotedScalar(node)) return text;
        if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
        // A number that would lose precision or change format remains a string, which the stores also accept.
        return String(Number(text)) === text && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : text;
    }
  }

  /**
   * Returns `text` after substitution, or undefined if a parameter is missing or its value is invalid in this context.
   */
  #substituteText(
    node: unknown,
    text: string,
    substitute: (resolveParameter: ParameterResolver) => string,
  ): string | undefined {
    if (!text.includes('${')) return text;
    const initialProblemCount = this.problems.length;
    try {
      const substitutedText = substitute((name) => {
        this.parameters.add(name);
        if (Object.hasOwn(this.#params, name)) return this.#params[name];
        return this.reportProblem(node, 'job.parameterMissing', { name });
      });
      return this.problems.length === initialProblemCount ? substitutedText : undefined;
    } catch (error) {
      if (!(error instanceof ForagerError)) throw error;
      return this.reportProblem(node, error.record.code, error.record.params);
    }
  }

  #createTooComplexError(node: unknown): ForagerError {
    return ForagerError.from({ class: 'usage', ...this.#file.createProblem(node, 'job.tooComplex') });
  }

  /**
   * Resolves all aliases in one pass, because the YAML library traverses the whole document for each alias. Throws if
   * they would expand past `LIMITS.jobValues`.
   */
  #findAnchors(): Map<Alias, Node | undefined> {
    const nodesByAnchor = new Map<string, Node>();
    const nodesByAlias = new Map<Alias, Node | undefined>();
    const valueCountsByNode = new Map<Node | undefined, number>();
    let valueCount = 0;
    const visitNode = (node: unknown): void => {
      if (isPair(node)) {
        if (isNode(node.key) && node.key.anchor) nodesByAnchor.set(node.key.anchor, node.key);
        visitNode(node.value);
      } else if (isAlias(node)) {
        const anchoredNode = nodesByAnchor.get(node.source);
        nodesByAlias.set(node, anchoredNode);
        valueCount += valueCountsByNode.get(anchoredNode) ?? 0;
        if (valueCount > LIMITS.jobValues) throw this.#createTooComplexError(node);
      } else if (isNode(node)) {
        const initialValueCount = valueCount;
        valueCount += countOwnValues(node);
        if (node.anchor) nodesByAnchor.set(node.anchor, node);
        if (isCollection(node)) node.items.forEach(visitNode);
        if (node.anchor) valueCountsByNode.set(node, valueCount - initialValueCount);
      }
    };
    visitNode(this.#file.document.contents);
    return nodesByAlias;
  }
}

/** The JSON Schema of a nullable string has a list of types. */
const isNullableText = ({ type }: ValueSchema) => String(type) === 'string,null';

function chooseBranch(branches: ValueSchema[], node: unknown): ValueSchema {
  if (isMap(node)) {
    const objectBranches = branches.filter((branch) => branch.type === 'object');
    if (objectBranches.length < 2) return objectBranches[0] ?? branches[0]!;
    // If no required key identifies a branch, the keys of all branches are merged, so that a mistyped key gets a
    // suggestion.
    const properties = Object.fromEntries(objectBranches.flatMap((branch) => Object.entries(branch.properties ?? {})));
    return (
      objectBranches.find((branch) => branch.required?.some((key) => node.has(key))) ?? { type: 'object', properties }
    );
  }
  const matchesNode = (branch: ValueSchema) =>
    isSeq(node) ? branch.type === 'array' : branch.type !== 'array' && branch.type !== 'object';
  return branches.find(matchesNode) ?? branches[0]!;
}
