import { checkIndexName, parseIndexPattern } from '#shared/connectors/elasticsearch/index-pattern.ts';
import type { RowProblem, TargetBatch } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { LIMITS } from '#shared/model/limits.ts';
import { ByteWriter, decodeText, encodeText, hashSpan, isSpanEqual } from '#shared/values/bytes.ts';
import { getPublicName } from '../staging-name.ts';

interface RoutedRows {
  /** The rows for each index name, in their original order. */
  groups: Map<string, number[] | Uint32Array>;
  /** The rows whose values produce an invalid index name. */
  rejected: RowProblem[];
}

/**
 * Returns a function that groups rows by the index name that the pattern `index` produces. Each distinct name is
 * decoded once per batch. `usedNames` are the names that a resumed run has already used, which count towards the limit.
 */
export function compileRouter(
  index: string,
  usedNames: string[] = [],
): (batch: TargetBatch, rows: Uint32Array) => RoutedRows {
  const parts = parseIndexPattern(index);
  const field = parts.find((part) => typeof part !== 'string')?.field;
  if (field === undefined) return (_batch, rows) => ({ groups: new Map([[index, rows]]), rejected: [] });

  function resolveIndexName(bytes: Uint8Array) {
    const name = decodeText(bytes).toLowerCase();
    // A value must not route its row to a system index or a staging index.
    const isReserved = (name.startsWith('.') && !index.startsWith('.')) || getPublicName(name) !== name;
    const problem =
      checkIndexName(name) ?? (isReserved ? { code: 'es.index.stray' as const, params: { index: name } } : undefined);
    return { bytes, name, problem };
  }

  const names = new Set(usedNames);
  const nameBuffer = new ByteWriter();
  return (batch, rows) => {
    const segments = parts.map((part) => (typeof part === 'string' ? encodeText(part) : batch.inputs.get(part.text)!));
    const resolvedByHash = new Map<number, ReturnType<typeof resolveIndexName>>();
    const groups = new Map<string, number[]>();
    const rejected: RowProblem[] = [];
    for (const row of rows) {
      nameBuffer.length = 0;
      for (const segment of segments) {
        if (segment instanceof Uint8Array) nameBuffer.writeBytes(segment);
        else nameBuffer.writeBytes(segment.data, segment.starts[row], segment.ends[row]);
      }
      const hash = hashSpan(nameBuffer.buffer, 0, nameBuffer.length) >>> 2;
      let resolved = resolvedByHash.get(hash);
      if (!resolved || !isSpanEqual(nameBuffer.buffer, 0, nameBuffer.length, resolved.bytes)) {
        resolvedByHash.set(hash, (resolved = resolveIndexName(nameBuffer.getBytes().slice())));
      }
      if (resolved.problem) rejected.push({ row, field, reason: resolved.problem });
      else if (groups.has(resolved.name)) groups.get(resolved.name)!.push(row);
      else groups.set(resolved.name, [row]);
    }
    for (const name of groups.keys()) names.add(name);
    if (names.size > LIMITS.indices)
      throw new ForagerError('fatal', 'es.index.tooMany', { index, limit: LIMITS.indices });
    return { groups, rejected };
  };
}
