import type { KeyboardEvent } from 'react';
import type { Editor } from '#renderer/state/mapping/editor-context.ts';
import type { FieldRow } from '#renderer/state/mapping/field-rows.ts';
import { selectRows, setRowsExpanded, useEditorView } from '#renderer/state/mapping/view-store.ts';
import { removeFieldEntries, setFieldsIncluded, toggleKeyField } from '../field-actions.ts';

export interface GridState {
  editor: Editor;
  /** The visible rows, in display order. */
  visibleRows: FieldRow[];
  /** The rows that match the search, excluding ancestors that are visible only for context. */
  matches: FieldRow[];
  pageRows: number;
}

const getRowId = ({ field }: FieldRow) => field.id;

/** Returns the selected rows that the search does not hide. A member of a collapsed object still counts. */
export function listSelectedRows({ editor, visibleRows, matches }: GridState): FieldRow[] {
  const { selectedIds } = useEditorView.getState();
  const unhiddenRows = new Set([...visibleRows, ...matches]);
  return editor.rows.all.filter((row) => selectedIds.has(getRowId(row)) && unhiddenRows.has(row));
}

export function moveCursor(visibleRows: FieldRow[], index: number, shouldExtend: boolean): void {
  const toIndex = Math.max(0, Math.min(index, visibleRows.length - 1));
  const anchorIndex = shouldExtend
    ? visibleRows.findIndex((row) => getRowId(row) === useEditorView.getState().anchor)
    : -1;
  const fromIndex = anchorIndex < 0 ? toIndex : anchorIndex;
  if (visibleRows[toIndex])
    selectRows(
      visibleRows.slice(Math.min(fromIndex, toIndex), Math.max(fromIndex, toIndex) + 1).map(getRowId),
      getRowId(visibleRows[toIndex]),
      getRowId(visibleRows[fromIndex]!),
    );
}

/** Returns whether the grid handled `event`. Letters are matched by `event.code`, which an IME does not change. */
export function handleGridKey(event: KeyboardEvent, state: GridState): boolean {
  const { editor, visibleRows, matches, pageRows } = state;
  const { cursor } = useEditorView.getState();
  const cursorIndex = visibleRows.findIndex((row) => getRowId(row) === cursor);
  const row = visibleRows[cursorIndex];
  if (event.ctrlKey || event.metaKey || event.altKey) {
    if (event.code !== 'KeyA' || event.altKey) return false;
    selectRows(matches.map(getRowId), cursor);
    return true;
  }
  const indexByKey: Record<string, number> = {
    ArrowDown: cursorIndex + 1,
    ArrowUp: cursorIndex - 1,
    PageDown: cursorIndex + pageRows,
    PageUp: cursorIndex - pageRows,
    Home: 0,
    End: visibleRows.length,
  };
  if (event.key in indexByKey) {
    moveCursor(visibleRows, indexByKey[event.key]!, event.shiftKey);
    return true;
  }
  if (!row) return false;
  const fields = listSelectedRows(state).map(({ field }) => field);
  const isExpanded = visibleRows[cursorIndex + 1]?.parent === row;
  const startRenaming = () => useEditorView.setState({ editingCell: 'name' });
  const actions: Record<string, () => void> = {
    ArrowRight: () =>
      isExpanded ? moveCursor(visibleRows, cursorIndex + 1, false) : setRowsExpanded([getRowId(row)], true),
    ArrowLeft: () =>
      isExpanded ? setRowsExpanded([getRowId(row)], false) : row.parent && selectRows([getRowId(row.parent)]),
    Enter: startRenaming,
    F2: startRenaming,
    KeyT: () => useEditorView.setState({ editingCell: 'type' }),
    KeyK: () => toggleKeyField(editor, row.field),
    Space: () => setFieldsIncluded(editor, fields, !row.field.included),
    Delete: () => removeFieldEntries(editor, fields),
    Escape: () => selectRows([], cursor),
  };
  const action = actions[event.key] ?? actions[event.code];
  action?.();
  return action !== undefined;
}
