import { posix } from 'node:path';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError, hasReason } from '#shared/model/errors.ts';
import type { HttpResponse, HttpRequest } from '#electron/net/http-client.ts';
import {
  DIRECTORY_MODE,
  isModeClosedToOthers,
  FILE_MODE,
  type StagingDirectory,
  formatAclEntries,
  PRIVATE_MODE,
} from './directory-transport.ts';
import { API_PATH, parseRemoteException, WebHdfsClient } from './webhdfs-client.ts';

const BINARY_CONTENT_HEADERS = { 'content-type': 'application/octet-stream' };
const PROBE_TIMEOUT_MS = 5000;

export interface WebHdfsOptions {
  getEndpoint: (url: URL) => Endpoint;
  signal: AbortSignal;
  /** Returns the file system against which Hive resolves a path without a scheme. */
  getDefaultFileSystem: () => Promise<string | undefined>;
}

/**
 * A directory that is accessed through NameNodes, HttpFS or Knox. A gateway URL includes its path prefix before
 * `/webhdfs/v1`.
 */
export class WebHdfsDirectory implements StagingDirectory {
  readonly address: string;
  /** HDFS often takes 500 ms to close a file, so several uploads run concurrently. */
  readonly concurrency = 4;
  readonly #options: WebHdfsOptions;
  readonly #client: WebHdfsClient;
  readonly #path: string;
  readonly #user?: string;
  readonly #isGateway: boolean;
  #nameNode?: string;

  /** `urls` differ only in their hosts. */
  constructor(urls: URL[], options: WebHdfsOptions) {
    const url = urls[0]!;
    const [pathBeforeApi = '', pathAfterApi] = url.pathname.split(API_PATH, 2);
    const prefix = pathAfterApi === undefined ? '' : pathBeforeApi;
    const { connection } = options.getEndpoint(url);
    this.#options = options;
    this.#path = (pathAfterApi ?? pathBeforeApi).replace(/\/+$/, '');
    this.#user = connection.kerberos ? undefined : decodeURIComponent(url.username) || connection.user;
    this.#client = new WebHdfsClient(urls, prefix, options.getEndpoint);
    this.address = `${url.protocol}//${this.#client.hosts.join()}${url.pathname}`;
    this.#isGateway = prefix !== '';
  }

  async createPrivateDirectory(directory: string, readers: string[]): Promise<boolean> {
    const { signal } = this.#options;
    // Creates the parent separately, because MKDIRS would also apply the private mode to missing parents.
    await this.#callOperation('PUT', '', { op: 'MKDIRS' }, signal);
    await this.#callOperation('PUT', directory, { op: 'MKDIRS', permission: PRIVATE_MODE.toString(8) }, signal);
    // SETACL replaces the entries that the directory inherited from its parent's default ACL.
    const baseEntries = ['user::rwx', 'group::---', 'other::---'].flatMap((entry) => [entry, `default:${entry}`]);
    const aclspec = [...baseEntries, ...formatAclEntries(readers)].join();
    try {
      await this.#callOperation('PUT', directory, { op: 'SETACL', aclspec }, signal);
      return true;
    } catch (error) {
      if (!hasReason(error, 'not-writable')) throw error;
    }
    if (!isModeClosedToOthers((await this.#getMode(this.#path, signal)) ?? 0o777)) return false;
    await this.#callOperation(
      'PUT',
      directory,
      { op: 'SETPERMISSION', permission: DIRECTORY_MODE.toString(8) },
      signal,
    );
    return true;
  }

  async renameDirectory(source: string, destination: string): Promise<void> {
    const { signal } = this.#options;
    if ((await this.#getMode(`${this.#path}/${destination}`, signal)) === undefined)
      await this.#renamePath(source, destination);
  }

  async hasDirectory(directory: string): Promise<boolean> {
    return (await this.#getMode(`${this.#path}/${directory}`)) !== undefined;
  }

  /** Throws if WebHDFS is unreachable, rejects the credentials, or lacks the parent directory. It modifies nothing. */
  async assertParentExists(): Promise<void> {
    const mode = await this.#getMode(posix.dirname(this.#path), this.#options.signal, PROBE_TIMEOUT_MS);
    if (mode === undefined) throw this.#createUnwritableError('GETFILESTATUS');
  }

  async writeFile(directory: string, name: string, body: Uint8Array): Promise<void> {
    const { signal } = this.#options;
    // Hive ignores files whose names start with an underscore.
    const temporaryPath = `${directory}/_${name}`;
    const { headers } = await this.#callOperation(
      'PUT',
      temporaryPath,
      { op: 'CREATE', overwrite: true, permission: FILE_MODE.toString(8) },
      signal,
    );
    if (typeof headers.location !== 'string') throw this.#createUnwritableError('CREATE');
    this.#nameNode ??= new URL(headers.location).searchParams.get('namenoderpcaddress') ?? undefined;
    const response = await this.#client.sendToDataNode({
      method: 'PUT',
      url: headers.location,
      headers: BINARY_CONTENT_HEADERS,
      body,
      signal,
    });
    if (response.status >= 300) throw this.#createResponseError(response);
    await this.#renamePath(temporaryPath, `${directory}/${name}`);
  }

  async listLocations(): Promise<string[]> {
    const defaultFileSystem = await this.#options.getDefaultFileSystem();
    const { isSecure, activeHost } = this.#client;
    const roots = [
      // With high availability this is the name service, so the location survives a failover.
      this.#nameNode && `hdfs://${this.#nameNode}`,
      !defaultFileSystem?.startsWith('file:') && defaultFileSystem,
      !this.#isGateway && `${isSecure ? 'swebhdfs' : 'webhdfs'}://${activeHost}`,
    ];
    const knownRoots = roots.filter((root) => typeof root === 'string').map((root) => root.replace(/\/+$/, ''));
    return [...new Set(knownRoots.length > 0 ? knownRoots : [''])].map((root) => root + decodeURIComponent(this.#path));
  }

  async removeDirectory(directory: string): Promise<void> {
    await this.#callOperation('DELETE', directory, { op: 'DELETE', recursive: true });
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #renamePath(source: string, target: string): Promise<void> {
    const destination = `${decodeURIComponent(this.#path)}/${target}`;
    await this.#callOperation(
      'PUT',
      source,
      { op: 'RENAME', destination, renameoptions: 'OVERWRITE' },
      this.#options.signal,
    );
  }

  /** Returns the permission bits of the absolute `path`, or undefined if it does not exist. */
  async #getMode(path: string, signal?: AbortSignal, timeoutMs?: number): Promise<number | undefined> {
    const query = { op: 'GETFILESTATUS', 'user.name': this.#user };
    const response = await this.#client.sendToNameNode({ path: path || '/', query, signal, timeoutMs });
    if (response.status === 404) return undefined;
    const permission = /"permission"\s*:\s*"(\d+)"/.exec(response.body.toString())?.[1];
    if (permission === undefined) throw this.#client.createResponseError(response);
    return parseInt(permission, 8);
  }

  async #callOperation(
    method: 'PUT' | 'DELETE',
    path: string,
    query: NonNullable<HttpRequest['query']>,
    signal?: AbortSignal,
  ): Promise<HttpResponse> {
    const response = await this.#client.sendToNameNode(
      { method, path: `${this.#path}/${path}`, query: { ...query, 'user.name': this.#user }, signal },
      { isIdempotent: query.op !== 'RENAME' },
    );
    if (response.status >= 400) throw this.#createResponseError(response);
    return response;
  }

  #createResponseError(response: HttpResponse): ForagerError {
    const reason = parseRemoteException(response)?.reason;
    return reason && response.status !== 401 && response.status < 500
      ? this.#createUnwritableError(reason)
      : this.#client.createResponseError(response, reason);
  }

  #createUnwritableError(reason: string): ForagerError {
    return new ForagerError('fatal', 'hive.staging.unwritable', { folder: this.address, reason }).withReason(
      'not-writable',
    );
  }
}
