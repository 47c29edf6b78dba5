import { CellTable } from '../client/cell-table.ts';

/** Returns one row for each timestamp of each key, oldest first, so that the newest version is written last. */
export function expandVersions(page: CellTable): CellTable {
  const rows = new CellTable(page.data, page.cells.length / 8);
  for (let row = 0; row < page.rowCount; row++) {
    const cells = page.listCells(row).map((cell) => ({ cell, timestamp: page.getTimestamp(cell)! }));
    cells.sort((left, right) => Number(left.timestamp - right.timestamp));
    cells.forEach(({ cell, timestamp }, index) => {
      rows.copyCell(page, cell);
      if (cells[index + 1]?.timestamp !== timestamp) rows.endRowWithKey(page, row);
    });
  }
  return rows;
}
