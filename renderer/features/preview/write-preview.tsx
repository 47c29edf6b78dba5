import { useMemo } from 'react';
import { call } from '../../app/rpc.ts';
import { useT } from '../../ui/language.ts';
import { ErrorPanel } from '../../ui/notice.tsx';
import { Spinner } from '../../ui/spinner.tsx';
import { Code } from '../job/code.tsx';
import { useJob } from '../job/job-store.ts';
import { createRequest } from '../job/request.ts';
import { useSampleResults } from '../job/sample-store.ts';
import type { Editor } from '../mapping/editor-context.ts';
import type { Output } from '../../../shared/rpc/contract.ts';

const EDITING_PAUSE_MS = 200;
const MOST_CHARACTERS = 500_000;
const usePlan = createRequest<Output<'planWrite'>>(EDITING_PAUSE_MS);

/** The exact DDL or mapping, or the payload of a few rows, from the connector that will send them. */
export function WritePreview({ editor, part }: { editor: Editor; part: 'definition' | 'payload' }) {
  const t = useT();
  const isNamed = useJob((job) => job.draft.to !== undefined);
  const to = isNamed ? editor.job.to : undefined;
  const example = useSampleResults((results) => (part === 'payload' ? results.example : undefined));
  // Example rows come with the layout that they were converted under, which may be one edit behind.
  const spelt = useMemo(
    () => JSON.stringify(example?.layout ?? editor.mapping.complete().layout),
    [example, editor.mapping],
  );
  const key = useMemo(() => to && JSON.stringify([to, example !== undefined]) + spelt, [to, spelt, example]);
  const plan = usePlan(key, (options) => call('planWrite', { to: to!, layout: spelt, example }, options));
  if (!to) return <p className="dock-note muted">{t('editor.preview.needsTarget')}</p>;
  if (plan.error)
    return (
      <div className="dock-note">
        <ErrorPanel error={plan.error} onRetry={plan.retry} />
      </div>
    );

  const { definition, payload, actions = [], findings = [] } = plan.value ?? {};
  const text = part === 'payload' ? payload : definition?.text;
  if (text) {
    const shown = text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
    return (
      <Code
        label={t(`editor.tab.${part}`)}
        language={part === 'payload' ? 'text' : definition!.language}
        value={shown}
      />
    );
  }
  if (plan.waiting)
    return (
      <p className="dock-note row muted" role="status">
        <Spinner />
        {t(plan.activity ?? 'editor.preview.asking')}
      </p>
    );
  return (
    <div className="dock-note muted">
      <p>{t(part === 'payload' ? 'editor.preview.noPayload' : 'editor.preview.noDefinition')}</p>
      {[...findings.map(({ message }) => message), ...actions].map((message, index) => (
        <p key={index}>{t(message)}</p>
      ))}
    </div>
  );
}
