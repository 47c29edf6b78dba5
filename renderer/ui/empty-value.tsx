import { useT } from './localization.ts';
import './empty-value.css';

/** Renders NULL, a missing field and empty text so that none can be mistaken for a value. */
export function EmptyValue({ text }: { text: string | null | undefined }) {
  const t = useT();
  const state = text === null ? 'null' : text === undefined ? 'missing' : 'empty';
  return (
    <span className="empty-value" data-state={state}>
      {t(`editor.preview.${state}Value`)}
    </span>
  );
}
