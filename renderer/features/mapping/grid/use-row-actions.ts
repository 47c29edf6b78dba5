import { type RefObject, useLayoutEffect, useMemo, useRef } from 'react';
import { selectRows, setRowsExpanded, useEditorView } from '#renderer/state/mapping/view-store.ts';
import { remapField, setFieldsIncluded } from '../field-actions.ts';
import { type GridState, moveCursor } from './grid-keyboard.ts';
import type { RowActions } from './grid-row.tsx';

/** Returns the row callbacks. The result is stable, so that unchanged rows are not re-rendered. */
export function useRowActions(state: GridState, scrollerRef: RefObject<HTMLDivElement | null>): RowActions {
  const stateRef = useRef(state);
  useLayoutEffect(() => void (stateRef.current = state));
  return useMemo((): RowActions => {
    const findRowIndex = (id: string) => stateRef.current.visibleRows.findIndex(({ field }) => field.id === id);
    const getField = (id: string) => stateRef.current.editor.rows.byId.get(id)!.field;
    const focusGrid = () => scrollerRef.current?.focus();
    return {
      focusGrid,
      setIncluded: (id, included) => setFieldsIncluded(stateRef.current.editor, [getField(id)], included),
      remapField: (id, name) => remapField(stateRef.current.editor, getField(id), name),
      selectRow(id, { shiftKey, ctrlKey, metaKey }) {
        const { selectedIds } = useEditorView.getState();
        if (!ctrlKey && !metaKey) moveCursor(stateRef.current.visibleRows, findRowIndex(id), shiftKey);
        else
          selectRows(
            selectedIds.has(id) ? [...selectedIds].filter((otherId) => otherId !== id) : [...selectedIds, id],
            id,
          );
        focusGrid();
      },
      toggleExpanded: (id) =>
        setRowsExpanded([id], stateRef.current.visibleRows[findRowIndex(id) + 1]?.field.parentId !== id),
      restoreFocus() {
        useEditorView.setState({ editingCell: undefined });
        // Refocuses the grid only if the focus was lost with the removed input, as after Enter, and not after a click
        // elsewhere.
        requestAnimationFrame(() => document.activeElement === document.body && focusGrid());
      },
    };
  }, [scrollerRef]);
}
