import type { BrowserWindow } from 'electron';
import * as z from 'zod';
import { type ErrorRecord, ForagerError, toErrorRecord } from '#shared/model/errors.ts';
import { CHANNELS } from '#shared/rpc/channels.ts';
import { calls, type ValidatedInput, type Method, type Output, type Reply } from '#shared/rpc/contract.ts';
import type { CallContext } from '../service/service.ts';
import { createEventSender } from './window.ts';

export type RpcHandlers = {
  [Name in Method]: (input: ValidatedInput<Name>, call: CallContext) => Output<Name> | Promise<Output<Name>>;
};

interface RpcServerOptions {
  handlers: RpcHandlers;
  onFileDropped: (file: string) => void;
  onFailure: (error: ErrorRecord, startedAt: number) => unknown;
}

const envelopeSchema = z.tuple([z.number(), z.enum(Object.keys(calls) as Method[]), z.unknown()]);

/** Handles RPC calls from `window`, and from no other sender. */
export function serveRpcCalls(window: BrowserWindow, { handlers, onFileDropped, onFailure }: RpcServerOptions): void {
  const { webContents } = window;
  const sendEvent = createEventSender(window);
  const pendingCalls = new Map<unknown, AbortController>();

  async function handleCall(message: unknown[]): Promise<unknown> {
    const [id, method, rawInput] = parseInput(envelopeSchema, message);
    const input = parseInput<unknown>(calls[method].input, rawInput);
    const handler = handlers[method] as (input: unknown, call: CallContext) => unknown;
    const controller = new AbortController();
    pendingCalls.set(id, controller);
    try {
      return await handler(input, {
        signal: controller.signal,
        onActivity: (activity, log) => sendEvent('activity', { call: id, activity, log }),
      });
    } finally {
      pendingCalls.delete(id);
    }
  }

  webContents.ipc.handle(CHANNELS.call, async (_event, ...message: unknown[]): Promise<Reply> => {
    const startedAt = Date.now();
    try {
      return { value: await handleCall(message) };
    } catch (thrown) {
      const error = toErrorRecord(thrown);
      onFailure(error, startedAt);
      return { error };
    }
  });
  webContents.ipc.on(CHANNELS.cancel, (_event, id) => pendingCalls.get(id)?.abort());
  webContents.ipc.on(CHANNELS.dropped, (_event, file) => typeof file === 'string' && file && onFileDropped(file));

  const cancelAll = () => pendingCalls.forEach((controller) => controller.abort());
  webContents.on('did-navigate', cancelAll).on('destroyed', cancelAll);
}

function parseInput<Type>(schema: z.ZodType<Type>, value: unknown): Type {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new ForagerError('usage', 'app.badCall', undefined, z.prettifyError(result.error));
}
