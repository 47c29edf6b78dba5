import type { PreviewCell, PreviewRow } from '#shared/mapping/sample/preview.ts';

/** Preview rows as serialized by the worker. The renderer parses only the visible cells, out of many thousands. */
export interface PackedPreview {
  records: Omit<PreviewRow, 'cells'>[];
  /** Maps a field's row ID to a JSON array with the field's cell in each record. */
  cellJsonByRowId: Map<string, string>;
}

export function packPreview(rows: PreviewRow[]): PackedPreview {
  const rowIds = [...(rows[0]?.cells.keys() ?? [])];
  return {
    records: rows.map(({ key, problems }) => ({ key, problems })),
    cellJsonByRowId: new Map(rowIds.map((id) => [id, JSON.stringify(rows.map(({ cells }) => cells.get(id)))])),
  };
}

export const unpackCells = (cellJson = '[]'): PreviewCell[] => JSON.parse(cellJson) as PreviewCell[];
