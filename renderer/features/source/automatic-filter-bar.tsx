import { ListFilter } from 'lucide-react';
import type { SourceSchema } from '#shared/model/schema.ts';
import { applyJobEdits, hasAutomaticFilter, useJob, useRawSides } from '#renderer/state/job/job-store.ts';
import { getRawDataset, getFilterText, buildPredicateEdits } from '#renderer/state/job/raw-job.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { FilterButton } from './filter-dialog.tsx';

/** Shows the automatically added partition filter, until the user changes or removes it. */
export function AutomaticFilterBar({ schema }: { schema?: SourceSchema }) {
  const t = useT();
  const rawJob = useRawSides();
  const isAutomatic = useJob(hasAutomaticFilter);
  const source = getRawDataset(rawJob, 'from');
  if (!isAutomatic || !source || !schema?.partitions) return null;
  return (
    <section className="workspace-bar row" data-tone="info" aria-label={t('editor.automaticFilter')}>
      <ListFilter aria-hidden />
      <p className="grow">
        {t('editor.automaticFilter.text', { count: schema.partitions.values.length })}{' '}
        <code>{getFilterText(rawJob)}</code>
      </p>
      <FilterButton dataset={source} schema={schema} isEditAction />
      <Button size="small" onPress={() => applyJobEdits(buildPredicateEdits(rawJob, undefined))}>
        {t('editor.automaticFilter.remove')}
      </Button>
    </section>
  );
}
