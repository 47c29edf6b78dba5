import { connectorDefinitions } from '../connectors/registry.ts';
import {
  encodeName,
  encodePath,
  encodeUrl,
  type ParameterRule,
  requireNonBlank,
  type ValueEncoder,
} from '../model/parameter-encoders.ts';
import type { StoreKind } from '../model/store-kind.ts';

/** Escapes ASCII punctuation, so that the value matches only itself. */
const encodeInRegex: ValueEncoder = (value, use) => requireNonBlank(value, use).replace(/[!-/:-@[-^`{-~]/g, '\\$&');

/** The rules for the keys that are common to all stores. */
const COMMON_RULES: ParameterRule[] = [
  [/^jars$/, encodePath],
  // An operand has no syntax, but a blank bound, prefix or substring would match every row.
  [/^from\.filter\.(eq|ne|in|notIn)$/, (value) => value],
  [/^from\.filter\.(gte?|lte?|contains|startsWith)$/, requireNonBlank],
  // `maxRejects` and `maxRowsPerSecond` have no wildcard or list syntax, so only an empty value would change their
  // meaning.
  [/^(to\.maxRejects|maxRowsPerSecond)$/, requireNonBlank],
  [/^(fields|rules)\.(type|ofType|transforms\.(parseDate|formatDate|split))$/, requireNonBlank],
  [/^(fields|rules)\.(separator|transforms\.(constant|default|separator|nullIf|else|lookup\..*))$/s, (value) => value],
  [/^(fields|rules)\.transforms\.(extract|replace)$/, encodeInRegex],
];

/**
 * Returns the encoder for parameters in the job key at `path`, whose value must not be a query. `store` is required for
 * a key under `from` or `to`. The first matching rule applies, and the default is `encodeName`.
 */
export function chooseSettingEncoder(path: readonly unknown[], store?: StoreKind): ValueEncoder {
  const key = path.filter((segment) => typeof segment === 'string').join('.');
  // The second item of `replace` is literal text.
  if (key.endsWith('.transforms.replace') && path.at(-1) === 1) return (value) => value;
  const definition = store && connectorDefinitions[store];
  if (definition?.connection && path[1] === store) return encodeUrl;
  const rules = [...(definition?.parameterRules ?? []), ...COMMON_RULES];
  return rules.find(([keyPattern]) => keyPattern.test(key))?.[1] ?? encodeName;
}
