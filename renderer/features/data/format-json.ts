const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const MAX_INDENT_DEPTH = 40;

/** Indents the JSON text `json`. It does not parse values, so no number is rounded and no member is reordered. */
export function indentJson(json: string): string {
  let depth = 0;
  const formatLineBreak = () => `\n${'  '.repeat(Math.min(Math.max(depth, 0), MAX_INDENT_DEPTH))}`;
  const formatToken = (token: string) => {
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
    if (token === '}' || token === ']') return formatLineBreak() + token;
    if (token === '{' || token === '[' || token === ',') return token + formatLineBreak();
    return token === ':' ? ': ' : token;
  };
  return (json.match(JSON_TOKEN) ?? []).map(formatToken).join('');
}
