import { type Column, ColumnBuilder, NULL, VALUE } from '../model/batch.ts';
import { BACKSLASH } from '../values/json-scan.ts';

const PIPE = 0x7c;

/**
 * Returns the id column for the key columns `parts`. A single part is returned unchanged. Several parts are joined with
 * `|`, and `|` and `\` are escaped so that different keys never collide.
 */
export function joinKeyParts(parts: Column[], rowCount: number): Column {
  if (parts.length === 1) return parts[0]!;
  const builder = new ColumnBuilder(rowCount, rowCount * 32);
  const { out } = builder;
  for (let row = 0; row < rowCount; row++) {
    let isComplete = true;
    for (let partIndex = 0; partIndex < parts.length && isComplete; partIndex++) {
      const { data, starts, ends, states } = parts[partIndex]!;
      isComplete = states[row] === VALUE;
      if (partIndex > 0) out.writeByte(PIPE);
      for (let offset = starts[row]!; isComplete && offset < ends[row]!; offset++) {
        if (data[offset] === PIPE || data[offset] === BACKSLASH) out.writeByte(BACKSLASH);
        out.writeByte(data[offset]!);
      }
    }
    builder.finishCell(row, isComplete ? VALUE : NULL);
  }
  return builder.build();
}

/** Returns the values that `joinKeyParts` joined into `id`. */
export function splitKeyParts(id: string, partCount: number): string[] {
  if (partCount === 1) return [id];
  const parts = [''];
  for (let index = 0; index < id.length; index++) {
    if (id[index] === '|') parts.push('');
    else parts[parts.length - 1] += id.charAt(id[index] === '\\' ? ++index : index);
  }
  return parts;
}
