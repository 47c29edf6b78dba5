import { expect, test } from 'vitest';
import { ForagerError } from '#shared/model/errors.ts';
import { translateTransportError } from './open-channel.ts';

test.each([
  [9200, 'net.sasl.foundHttp', 'hive.transport.otherStore'],
  [9090, 'hive.transport.noSasl', 'hive.transport.otherStore'],
  [10001, 'net.sasl.foundHttp', 'hive.transport.http'],
  [9090, 'net.sasl.refused', 'net.sasl.refused'],
])('on port %d, %s is reported as %s', (port, code, expectedCode) => {
  const error = translateTransportError(new ForagerError('fatal', code), { host: 'h', port }, { secrets: {} });
  expect(error.record.code).toBe(expectedCode);
});
