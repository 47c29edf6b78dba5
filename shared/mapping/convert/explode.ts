import { type Column, createEmptyColumn, NULL, VALUE } from '#shared/model/batch.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import { forEachElement, NULL_START } from '#shared/values/json-scan.ts';
import { isJsonList } from '#shared/values/point.ts';

/** For each row of an exploded batch, the index of its source row and its index in that row's array. */
export interface ExplodedRows {
  sourceRows: Uint32Array;
  elementIndices: Uint32Array;
}

/** Returns one row per array element. A row without elements yields one NULL row, so that no record is lost. */
export function explodeArrays(arrays: Column, elementType: LogicalType): { elements: Column; exploded: ExplodedRows } {
  const { data, starts, ends, states } = arrays;
  const spans: { row: number; elementIndex: number; start: number; end: number }[] = [];
  states.forEach((state, row) => {
    const firstSpanIndex = spans.length;
    const addSpan = (start: number, end: number) =>
      void spans.push({ row, elementIndex: spans.length - firstSpanIndex, start, end });
    if (state === VALUE && isJsonList(data, starts[row]!, ends[row]!, elementType))
      forEachElement(data, starts[row]!, addSpan);
    else if (state === VALUE) addSpan(starts[row]!, ends[row]!);
    if (spans.length === firstSpanIndex) addSpan(0, 0);
  });

  const elements = createEmptyColumn(spans.length, 'json', data);
  const exploded = { sourceRows: new Uint32Array(spans.length), elementIndices: new Uint32Array(spans.length) };
  spans.forEach(({ row, elementIndex, start, end }, index) => {
    elements.starts[index] = start;
    elements.ends[index] = end;
    elements.states[index] = start === end || data[start] === NULL_START ? NULL : VALUE;
    exploded.sourceRows[index] = row;
    exploded.elementIndices[index] = elementIndex;
  });
  return { elements, exploded };
}
