import { memo } from 'react';
import { type FieldRow, needsUserReview } from '#renderer/state/mapping/field-rows.ts';
import { selectRows } from '#renderer/state/mapping/view-store.ts';
import { ROW_HEIGHT } from './grid-row.tsx';

const SLOT_COUNT = 150;

/** Renders a scrollbar marker for each slot that contains a problem. The keyboard equivalent is F8. */
export const ProblemStrip = memo(function ProblemStrip({ visibleRows }: { visibleRows: FieldRow[] }) {
  const rowsBySlot = new Map<number, FieldRow>();
  visibleRows.forEach((row, index) => {
    const slot = Math.floor(((index + 0.5) / visibleRows.length) * SLOT_COUNT);
    if (needsUserReview(row) && rowsBySlot.get(slot)?.status !== 'blocked') rowsBySlot.set(slot, row);
  });
  return (
    <div className="problem-strip" aria-hidden style={{ maxHeight: visibleRows.length * ROW_HEIGHT }}>
      {[...rowsBySlot].map(([slot, { field, status }]) => (
        <span
          key={slot}
          title={field.from}
          data-tone={status === 'blocked' ? 'danger' : 'warning'}
          style={{ top: `${(slot / SLOT_COUNT) * 100}%` }}
          onClick={() => selectRows([field.id])}
        />
      ))}
    </div>
  );
});
