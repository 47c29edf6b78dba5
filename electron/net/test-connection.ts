import type { Message } from '#shared/i18n/message.ts';
import type { ConnectionReport, ConnectionStep, Endpoint } from '#shared/model/connection.ts';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import { type Address, formatAddress } from './address.ts';
import { dialAddress } from './dial.ts';
import { createResponseTimeoutError } from './network-error.ts';
import { withTimeout } from './timeout.ts';

/** The store-specific checks of a connection test. They run in this order, and each throws on failure. */
export interface ServerChecks {
  resolveAddress(signal: AbortSignal): Address | Promise<Address>;
  checkAuthentication(signal: AbortSignal): Promise<Message | void>;
  /** Returns the product name and version, or undefined if the server does not report its product. */
  getVersion(signal: AbortSignal): Promise<string | undefined>;
  checkPermissions(signal: AbortSignal): Promise<Message | void>;
}

type Step = ConnectionStep['step'];
type StepResults = Map<Step, Omit<ConnectionStep, 'step'>>;

const STEPS: Step[] = ['name', 'port', 'tls', 'login', 'version', 'rights'];
const STEP_TIMEOUT_MS = 30_000;

/** Runs the connection test's steps until the first failure, which is returned in the report. It never throws. */
export async function testConnection(
  endpoint: Endpoint,
  checks: ServerChecks,
  signal?: AbortSignal,
): Promise<ConnectionReport> {
  const results: StepResults = new Map();
  let currentStep: Step = 'name';
  let server: string | undefined;
  let displayAddress = endpoint.connection.name;
  const runStep = <T>(step: Step, check: (signal: AbortSignal) => T | Promise<T>) => {
    currentStep = step;
    const createTimeoutError = () => createResponseTimeoutError({ address: displayAddress });
    return withTimeout(STEP_TIMEOUT_MS, createTimeoutError, signal, async (signal) => check(signal));
  };
  const markPassed = (step: Step, note: Message | void) =>
    results.set(step, { status: 'passed', ...(note && { note }) });

  try {
    const address = await runStep('name', (signal) => checks.resolveAddress(signal));
    displayAddress = formatAddress(address);
    if (!address.tls) results.set('tls', { status: 'skipped', note: { code: 'net.test.noTls' } });
    (await runStep('port', (signal) => dialAddress(endpoint, address, signal))).destroy();
    markPassed('port', { code: 'net.test.reached', params: { address: displayAddress } });
    markPassed('login', await runStep('login', (signal) => checks.checkAuthentication(signal)));
    server = await runStep('version', (signal) => checks.getVersion(signal));
    if (server) markPassed('version', { code: 'net.test.server', params: { server } });
    else results.set('version', { status: 'skipped', note: { code: 'net.test.noVersion' } });
    markPassed('rights', await runStep('rights', (signal) => checks.checkPermissions(signal)));
    return { ok: true, server, steps: STEPS.map((step) => ({ step, status: 'passed', ...results.get(step) })) };
  } catch (thrownError) {
    const error = toErrorRecord(thrownError);
    return { ...createFailureReport(findFailedStep(error) ?? currentStep, error, results), server };
  }
}

export function createFailureReport(
  failedStep: Step,
  error: ErrorRecord,
  earlierResults?: StepResults,
): ConnectionReport {
  const steps = STEPS.map((step, index): ConnectionStep => {
    if (step === failedStep) return { step, status: 'failed', error };
    return index < STEPS.indexOf(failedStep)
      ? { step, status: 'passed', ...earlierResults?.get(step) }
      : { step, status: 'skipped' };
  });
  return { ok: false, steps };
}

/**
 * Returns the step that the error `code` belongs to. One `dialAddress` call covers three steps, and TLS 1.3 rejects a
 * client certificate only at the first request.
 */
function findFailedStep({ code }: ErrorRecord): Step | undefined {
  if (code === 'net.unknownHost') return 'name';
  if (code === 'net.refused' || code === 'net.connectTimeout' || code.startsWith('net.ssh.')) return 'port';
  return code.startsWith('net.tls.') ? 'tls' : undefined;
}
