import { KeyRound, Plus } from 'lucide-react';
import { use } from 'react';
import { createUniqueName } from '#shared/mapping/names.ts';
import { getLossCode } from '#shared/model/accepted-losses.ts';
import { useFailedAttempt } from '#renderer/state/attempts-store.ts';
import { setLossAccepted, useAcceptedLosses } from '#renderer/state/job/accepted-losses.ts';
import { selectField } from '#renderer/state/job/job-store.ts';
import { useSampleResults } from '#renderer/state/job/sample-store.ts';
import { TargetCheckContext, useEditor } from '#renderer/state/mapping/editor-context.ts';
import { getTargetName } from '#renderer/state/mapping/field-rows.ts';
import { AcceptLoss } from '#renderer/ui/accept-loss.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ErrorPanel, Notice } from '#renderer/ui/notice.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { DriftNotice } from '../drift-notice.tsx';
import { addFieldEntry, toggleKeyField } from '../field-actions.ts';
import { getKeyLabelCode } from '../row-view-model.ts';
import { FindingCard } from './finding-card.tsx';
import { groupFindings } from './finding-groups.ts';
import { TypeOfferNotices } from './type-offer-notices.tsx';

const MAX_VISIBLE_GROUPS = 50;

/** Lists the findings, schema drift and accepted losses that the user must review. */
export function ReviewPanel() {
  const t = useT();
  const acceptedLosses = useAcceptedLosses();
  const hasFailedAttempt = useFailedAttempt() !== undefined;
  const editor = useEditor();
  const { mapping } = editor;
  const groups = groupFindings(editor.rows.findings);
  const targetCheck = use(TargetCheckContext);
  const isCheckPending = targetCheck?.isPending && targetCheck.value === undefined;
  const isChecked = useSampleResults(({ findings }) => findings !== undefined) && editor.sampleRowCount !== undefined;
  const error = useSampleResults((results) => results.error);
  const hasKeyFix = mapping.findings.some(({ fix }) => fix?.setting?.path[0] === 'key');
  // A key is proposed for repeated runs, so it is of no use if the target cannot update rows.
  const canUpsert = editor.dialect.capabilities.modes.includes('upsert');
  const proposedKeyField =
    hasKeyFix || !canUpsert ? undefined : mapping.fields.find(({ from }) => from === mapping.proposedKey);
  const [problems, notes] = [true, false].map((isProblem) =>
    groups
      .filter(({ severity }) => (severity !== 'note') === isProblem)
      .slice(0, MAX_VISIBLE_GROUPS)
      .map(({ id, members }) => <FindingCard key={id} members={members} hasFieldLinks />),
  );
  const reportedLosses = new Set(editor.rows.findings.map(({ finding }) => getLossCode(finding)));
  const otherAcceptedLosses = [...new Set(editor.job.accept)].filter((code) => !reportedLosses.has(code));
  function addConstant() {
    const existingNames = new Set(mapping.fields.map(getTargetName));
    const to = createUniqueName('constant', (name) => existingNames.has(name));
    addFieldEntry(editor, { to, transforms: [{ constant: '' }] });
    selectField(to);
  }
  return (
    <div className="inspector-body stack">
      {error && <ErrorPanel error={error} />}
      {targetCheck?.error && (
        <ErrorPanel heading={t('editor.targetUnchecked')} error={targetCheck.error} onRetry={targetCheck.retry} />
      )}
      {problems}
      <DriftNotice />
      {problems!.length === 0 && isCheckPending && (
        <p className="row muted">
          <Spinner />
          {t('editor.checkingTarget')}
        </p>
      )}
      {problems!.length === 0 && isChecked && targetCheck && !targetCheck.error && !isCheckPending && !error && (
        <Notice tone={hasFailedAttempt ? 'neutral' : 'success'}>
          <p>{t(hasFailedAttempt ? 'jobs.lastRun.notInSample' : 'editor.allClear')}</p>
        </Notice>
      )}
      {proposedKeyField && isChecked && (
        <Notice tone="accent">
          <p>{t('editor.proposedKey', { field: proposedKeyField.from })}</p>
          <Button
            size="small"
            icon={KeyRound}
            className="finding-fix"
            onPress={() => toggleKeyField(editor, proposedKeyField)}
          >
            {t('editor.useAs', { role: t(getKeyLabelCode(editor)) })}
          </Button>
        </Notice>
      )}
      {isChecked && <TypeOfferNotices />}
      {otherAcceptedLosses.map((code) => (
        <Notice key={code} tone="neutral">
          <p>{t('editor.loss.accepted')}</p>
          <AcceptLoss code={code} isAccepted={acceptedLosses.includes(code)} onChange={setLossAccepted} />
        </Notice>
      ))}
      {notes}
      <Button variant="quiet" size="small" icon={Plus} className="finding-fix" onPress={addConstant}>
        {t('editor.addConstant')}
      </Button>
    </div>
  );
}
