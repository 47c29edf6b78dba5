import { runForager, type ForagerOptions, type ForagerResult } from '#e2e/support/forager.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { createCopyJob, createIndex } from './fixtures.ts';

/** Creates source indices, pipelines and templates under scratch names on one server, and removes them in `cleanUp`. */
export function createSearchFixture(search: { url: string }) {
  const { getName, cleanUp } = createScratchNames({ search });
  const resourcePaths: string[] = [];
  let sourceCount = 0;
  return {
    getName,
    /** Creates a source index, and returns a job that copies it to `to`. */
    createJob: async (fields: Record<string, string | object>, documents: object, to: object, jobOptions?: object) => {
      const index = getName(`source${sourceCount++}`);
      await createIndex(search, index, fields, documents as Record<string, unknown>);
      return createCopyJob(search, { index }, to, jobOptions);
    },
    putResource: async (path: string, body?: object) => {
      await callJson(search, 'PUT', path, body);
      resourcePaths.push(path);
    },
    /** Returns the `_source` of a document as the server stores it, without parsing its numbers. */
    getSourceText: async (index: string, id: string) => (await fetch(`${search.url}/${index}/_source/${id}`)).text(),
    cleanUp: async () => {
      const streams = resourcePaths.filter((path) => path.startsWith('/_data_stream'));
      for (const path of streams) await callJson(search, 'DELETE', path);
      await cleanUp();
      for (const path of resourcePaths) if (!streams.includes(path)) await callJson(search, 'DELETE', path);
    },
  };
}

export const runJob = (job: object, options?: ForagerOptions): Promise<ForagerResult> =>
  runForager(['run'], { job, ...options });

export const getBlockerCodes = ({ json }: ForagerResult): string[] | undefined =>
  (json as { blockers?: { code: string }[] }).blockers?.map(({ code }) => code);
