import { useCallback, useEffect, useRef, useState } from 'react';
import type { Message } from '#shared/i18n/message.ts';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import type { CallOptions } from './rpc.ts';

interface TaskState<Value> {
  isRunning: boolean;
  value?: Value;
  error?: ErrorRecord;
  activity?: Message;
  log?: string;
}

/**
 * Tracks one asynchronous task at a time. Calling `start` again, calling `reset` or unmounting cancels the current
 * task.
 */
export function useTask<Value>() {
  const [state, setState] = useState<TaskState<Value>>({ isRunning: false });
  const controllerRef = useRef<AbortController>(undefined);
  useEffect(() => () => controllerRef.current?.abort(), []);

  const start = useCallback((task: (options: CallOptions) => Promise<Value>) => {
    controllerRef.current?.abort();
    const { signal } = (controllerRef.current = new AbortController());
    const updateState = (nextState: TaskState<Value>) => void (signal.aborted || setState(nextState));
    updateState({ isRunning: true });
    task({ signal, onActivity: (activity, log) => updateState({ isRunning: true, activity, log }) }).then(
      (value) => updateState({ isRunning: false, value }),
      (error: unknown) => updateState({ isRunning: false, error: toErrorRecord(error) }),
    );
  }, []);

  const reset = useCallback(() => {
    controllerRef.current?.abort();
    setState({ isRunning: false });
  }, []);

  return { ...state, start, reset };
}
