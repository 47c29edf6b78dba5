import { CellTable } from './cell-table.ts';
import type { WireReader } from './wire-reader.ts';

/**
 * Decodes a list of rows. In both services, field 1 of a row is its key and field 2 its cells. A row without cells does
 * not exist and is omitted.
 */
export function readRows(
  reply: WireReader,
  containerType: 'list' | 'map',
  readCell: (reply: WireReader, table: CellTable) => void,
): CellTable {
  const table = new CellTable(reply.bytes, reply.bytes.length / 64);
  for (let remainingRowCount = reply.list(); remainingRowCount > 0; remainingRowCount--) {
    let [keyStart, keyEnd, cellCount] = [0, 0, 0];
    for (let fieldId = reply.readFieldId(0); fieldId >= 0; fieldId = reply.readFieldId(fieldId)) {
      if (fieldId === 1) [keyStart, keyEnd] = [reply.readSpan(), reply.offset];
      else if (fieldId !== 2) reply.readValue();
      else
        for (
          let remainingCellCount = (cellCount = reply[containerType]());
          remainingCellCount > 0;
          remainingCellCount--
        )
          readCell(reply, table);
    }
    if (cellCount > 0) table.endRow(keyStart, keyEnd);
  }
  return table;
}
