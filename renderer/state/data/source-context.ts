import { createContext, use } from 'react';
import type { SourceSpec } from '#shared/model/job.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import type { RequestHandle } from '../job/request-hook.ts';
import type { SourceSample } from '../job/sample-worker.ts';
import { useEditorView } from '../mapping/view-store.ts';

/** The open job's source, as far as it has been loaded. It does not depend on the mapping. */
export interface SourceState {
  /** The common inputs of the calls that read the source. Undefined until the schema is loaded. */
  readInput?: { from: SourceSpec; jobFile?: string; timezone?: string };
  /** Identifies the dataset and its connection, without its filter and its predicate. */
  datasetKey?: string;
  schema?: SourceSchema;
  /** The sample of the current source and filter, and the time at which it was read. */
  sample?: SourceSample & { sampledAtMs: number };
  /** The schema request until it succeeds, and then the sample request. */
  request: RequestHandle<unknown>;
  /** The job's time zone. */
  timezone: string;
}

export const SourceContext = createContext<SourceState | undefined>(undefined);

export const useSourceState = (): SourceState => use(SourceContext)!;

/** Reads the schema, the sample and the count of the open job's source again. */
export const refreshSource = () => useEditorView.setState(({ refreshCount }) => ({ refreshCount: refreshCount + 1 }));
