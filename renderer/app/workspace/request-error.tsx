import type { ReactNode } from 'react';
import type { Input } from '#shared/rpc/contract.ts';
import { isPathDenied, runInBackground } from '#renderer/state/app-store.ts';
import type { RequestHandle } from '#renderer/state/job/request-hook.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ErrorPanel, Notice } from '#renderer/ui/notice.tsx';
import { MissingConnection } from './connection-alias.tsx';

/** Shows the error of `request`. For a path that is not allowed, it offers the native confirmation dialog. */
export function RequestError({ request, children }: { request: RequestHandle<unknown>; children?: ReactNode }) {
  const t = useT();
  const error = request.error!;
  if (error.code === 'connection.unknown') return <MissingConnection name={String(error.params?.name)} />;
  if (!isPathDenied(error)) {
    return (
      <ErrorPanel error={error} onRetry={request.retry}>
        {children}
      </ErrorPanel>
    );
  }
  const confirmPath = () => runInBackground(callRpc('confirmPath', error.params as Input<'confirmPath'>));
  return (
    <Notice tone="warning">
      <p>{t(error)}</p>
      <div className="row">
        <Button size="small" onPress={confirmPath}>
          {t('app.allowPath')}
        </Button>
      </div>
    </Notice>
  );
}
