import { listNodeUrls } from '#shared/connectors/node-list.ts';
import type { Message } from '#shared/i18n/message.ts';
import type { ConnectionReport, Endpoint } from '#shared/model/connection.ts';

/**
 * Runs `testNode` concurrently for each node in the URL of `endpoint`. The connection passes if any node does, and the
 * note of its `port` step lists the nodes that failed.
 */
export async function testEachNode(
  endpoint: Endpoint,
  testNode: (nodeEndpoint: Endpoint) => Promise<ConnectionReport>,
): Promise<ConnectionReport> {
  const nodeUrls = listNodeUrls(endpoint.connection.url);
  if (nodeUrls.length === 1) return testNode(endpoint);
  const reports = await Promise.all(
    nodeUrls.map((url) => testNode({ ...endpoint, connection: { ...endpoint.connection, url } })),
  );
  // Among failed nodes, the one that passed the most steps has the most specific error.
  const getFailedStepIndex = ({ ok, steps }: ConnectionReport) =>
    ok ? steps.length : steps.findIndex(({ status }) => status === 'failed');
  const report = reports.toSorted((a, b) => getFailedStepIndex(b) - getFailedStepIndex(a))[0]!;
  if (!report.ok) return report;

  const failedUrls = nodeUrls.filter((_, index) => !reports[index]!.ok);
  const nodeCount = nodeUrls.length;
  const note: Message =
    failedUrls.length === 0
      ? { code: 'net.test.allNodes', params: { nodeCount } }
      : {
          code: 'net.test.someNodes',
          params: { nodeCount, passedCount: nodeCount - failedUrls.length, failedNodes: failedUrls.join(', ') },
        };
  return { ...report, steps: report.steps.map((step) => (step.step === 'port' ? { ...step, note } : step)) };
}
