import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { FailoverClient } from './failover-client.ts';

/** Starts a node that records the method of each request. Replace `handleRequest` to inject a fault. */
async function startNode(name) {
  const node = { methods: [], handleRequest: (_request, response) => response.end(name) };
  const server = http.createServer((request, response) => {
    node.methods.push(request.method);
    node.handleRequest(request, response.setHeader('connection', 'close'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return Object.assign(node, { stop, host: `127.0.0.1:${server.address().port}` });
}

async function startCluster(names, options) {
  const nodes = await Promise.all(names.map(startNode));
  const url = `http://${nodes.map(({ host }) => host)}`;
  const client = new FailoverClient({ connection: { url }, secrets: {} }, { probeStaggerMs: 60_000, ...options });
  onTestFinished(() => client.close());
  return { nodes, post: async () => String((await client.send({ method: 'POST', timeoutMs: 0 })).body) };
}

const ignoreRequest = () => undefined;

test('a request that was not sent goes to the next node, which then gets all requests', async () => {
  const { nodes, post } = await startCluster(['a', 'b']);
  expect(await post()).toBe('a');
  nodes[0].stop();
  expect([await post(), await post()]).toEqual(['b', 'b']);
  expect(nodes[1].methods).toEqual(['HEAD', 'POST', 'POST']);
  nodes[1].stop();
  await expect(post()).rejects.toMatchObject({
    record: {
      class: 'connection',
      code: 'net.noNodeReachable',
      params: { addresses: `${nodes[0].host}, ${nodes[1].host}` },
    },
  });
});

test('a request that may have been executed is not resent', async () => {
  const { nodes, post } = await startCluster(['a', 'b']);
  await post();
  nodes[0].handleRequest = (_, response) => response.destroy();
  await expect(post()).rejects.toMatchObject({ reason: 'connection-reset' });
  expect(nodes[1].methods).toEqual([]);
  expect(await post()).toBe('b');
});

test('a node that hangs or responds with 503 is not selected', async () => {
  const { nodes, post } = await startCluster(['a', 'b', 'c'], { probeStaggerMs: 10 });
  nodes[0].handleRequest = ignoreRequest;
  nodes[1].handleRequest = (_, response) => response.writeHead(503).end();
  expect(await post()).toBe('c');
});

test('a request without a read timeout fails if its node stalls, and the next one is only a probe', async () => {
  const { nodes, post } = await startCluster(['a'], { probeIntervalMs: 50 });
  nodes[0].handleRequest = ignoreRequest;
  await expect(post()).rejects.toMatchObject({ reason: 'response-timeout' });
  await expect(post()).rejects.toMatchObject({ reason: 'response-timeout' });
  expect(nodes[0].methods.filter((method) => method === 'POST').length).toBeLessThan(2);
});

test('a slow request continues while its node responds to probes', async () => {
  const { nodes, post } = await startCluster(['a'], { probeIntervalMs: 700 });
  let pendingResponse;
  nodes[0].handleRequest = ({ method }, response) => {
    if (method === 'POST') return void (pendingResponse = response);
    response.writeHead(403).end();
    if (nodes[0].methods.length === 3) pendingResponse.end('slow');
  };
  expect(await post()).toBe('slow');
});
