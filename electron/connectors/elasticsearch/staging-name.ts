const STAGING_MARKER = /^forager_[a-z0-9_]+\.|\.forager_[a-z0-9_]+$/;

/**
 * Returns the name of the index that a replace loads, of which `name` then becomes an alias. It starts with `name`, so
 * that an account restricted to `logs*` can create it. If the index cannot be hidden from that wildcard, its name ends
 * with `name` instead. The marker has no dash, so that the name cannot match a data stream template such as `logs-*-*`.
 */
export function buildStagingName(name: string, runId: string, isHidden: boolean): string {
  const marker = `forager_${runId.replaceAll('-', '_')}`;
  return isHidden ? `${name}.${marker}` : `${marker}.${name}`;
}

/** Returns the name of `index` without its staging marker. */
export const getPublicName = (index: string): string => index.replace(STAGING_MARKER, '');
