import { Component, type ReactNode } from 'react';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import { ErrorPanel } from '../ui/notice.tsx';

/** Catches a render error in one screen, so that it does not unmount the whole window during a run. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: ErrorRecord }> {
  override state: { error?: ErrorRecord } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error: toErrorRecord(error) };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <div className="page">
        <ErrorPanel error={this.state.error} onRetry={() => this.setState({ error: undefined })} />
      </div>
    );
  }
}
