import type { DragEvent } from 'react';

/** The kind of dragged item: a source field, identified by its row ID, or a target field, identified by its name. */
type DragKind = 'source' | 'target';

const getMimeType = (kind: DragKind) => `application/x-forager-${kind}`;

export const createDragProps = (kind: DragKind, value: string) => ({
  draggable: true,
  onDragStart(event: DragEvent) {
    event.dataTransfer.setData(getMimeType(kind), value);
    event.dataTransfer.effectAllowed = 'link';
  },
});

/**
 * Returns the props of a drop target. `data-drop` is set directly on the element, so that dragging re-renders no rows.
 */
export function createDropProps(handlers: Partial<Record<DragKind, (value: string) => void>>) {
  const findDragKind = ({ dataTransfer }: DragEvent) =>
    (['source', 'target'] as const).find((kind) => handlers[kind] && dataTransfer.types.includes(getMimeType(kind)));
  return {
    onDragOver(event: DragEvent) {
      if (!findDragKind(event)) return;
      event.preventDefault();
      // Prevents the window's listener from handling the event as a dragged job file.
      event.stopPropagation();
      event.currentTarget.setAttribute('data-drop', '');
    },
    onDragLeave: (event: DragEvent) => event.currentTarget.removeAttribute('data-drop'),
    onDrop(event: DragEvent) {
      const kind = findDragKind(event);
      event.currentTarget.removeAttribute('data-drop');
      if (kind) handlers[kind]!(event.dataTransfer.getData(getMimeType(kind)));
    },
  };
}
