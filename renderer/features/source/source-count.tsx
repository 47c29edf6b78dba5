import { useSourceState } from '#renderer/state/data/source-context.ts';
import { useSourceCount } from '#renderer/state/data/source-count.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { Spinner } from '#renderer/ui/spinner.tsx';

/** Shows the source row count if the count requires no scan. A count that requires a scan runs only on request. */
export function SourceCount() {
  const t = useT();
  const format = useFormat();
  const { readInput } = useSourceState();
  const { request, effort, rowCount, isExact, countExactly, cancelCount } = useSourceCount();
  if (!readInput || (request.isPending && effort === 'cheap')) return null;
  if (request.isPending) {
    return (
      <span className="row small muted" role="status">
        <Spinner />
        <span className="truncate">{t(request.activity ?? 'editor.counting')}</span>
        <Button variant="link" size="small" onPress={cancelCount}>
          {t('ui.cancel')}
        </Button>
      </span>
    );
  }
  return (
    <span className="row small muted numeric">
      {rowCount !== undefined &&
        t(isExact ? 'editor.rows' : 'editor.aboutRows', { count: rowCount, rows: format.number(rowCount) })}
      {effort === 'exact' && request.error && (
        <span className="truncate" title={t(request.error)}>
          {t(request.error)}
        </span>
      )}
      {!isExact && (
        <Button variant="link" size="small" onPress={countExactly}>
          {t('editor.count')}
        </Button>
      )}
    </span>
  );
}
