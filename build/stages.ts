import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { projectDirectory } from './project.ts';

export type Stage = () => Promise<unknown>;

/** Named stages that run one after another. */
export type Sequence = [name: string, stage: Stage][];

/** Sequences that run concurrently. */
export type Phase = Sequence[];

/** Returns a stage that runs `program` from `node_modules/.bin` with `args`. */
export function createCommandStage(program: string, ...args: string[]): Stage {
  return async () => {
    const child = spawn(program, args, { cwd: projectDirectory, stdio: ['ignore', 'pipe', 'inherit'] });
    // Concurrent programs that detect a terminal would overwrite each other's lines.
    child.stdout.on('data', (chunk: Buffer) => process.stdout.write(chunk));
    const [code, signal] = (await once(child, 'close')) as [number | null, string | null];
    if (code !== 0) throw new Error(`${[program, ...args].join(' ')} exited with ${code ?? signal}`);
  };
}

/** Returns a stage that runs `stages` concurrently and waits for all of them, even if one fails. */
export function createParallelStage(stages: Stage[]): Stage {
  return async () => {
    const stagePromises = stages.map((stage) => stage());
    await Promise.allSettled(stagePromises);
    await Promise.all(stagePromises);
  };
}

/** Runs all `phases` in order, even after a failure, so that one run reports every error. Returns true if all passed. */
export async function runPhases(phases: Phase[]): Promise<boolean> {
  const summary: string[] = [];
  const formatSummaryLine = (name: string, startTimeMs: number, outcome: string) =>
    `${name.padEnd(24)} ${((performance.now() - startTimeMs) / 1000).toFixed(1).padStart(7)} s  ${outcome}`;
  let allPassed = true;
  async function runSequence(sequence: Sequence): Promise<void> {
    for (const [name, stage] of sequence) {
      console.log(`\n=== ${name}`);
      const startTimeMs = performance.now();
      try {
        await stage();
        summary.push(formatSummaryLine(name, startTimeMs, 'passed'));
      } catch (error) {
        console.error(String(error));
        summary.push(formatSummaryLine(name, startTimeMs, 'FAILED'));
        allPassed = false;
      }
      console.log(`=== ${summary.at(-1)}`);
    }
  }
  for (const phase of phases) await Promise.all(phase.map(runSequence));
  console.log(['', ...summary, formatSummaryLine('total', 0, allPassed ? 'passed' : 'FAILED')].join('\n'));
  return allPassed;
}
