import { createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Fix } from '#shared/model/finding.ts';
import { findCopyDestination } from '../copy-rules.ts';
import { findHashTransform } from '../hashing.ts';
import type { SourceValue } from '../mapping.ts';
import { type FieldResolution, SKIP_FIX } from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

/** A field to which the source's server copies the skipped or hashed field `sourceName`. */
export interface ServerCopy {
  sourceName: string;
  destinationName: string;
  isInDocument: boolean;
}

const isSkippedOrHashed = (resolution: FieldResolution | undefined): boolean =>
  Boolean(resolution && (resolution.row.isSkippedByName || findHashTransform(resolution.options.transforms)));

/** Returns the copies that `source.copyRules` make of the skipped and hashed fields among `resolutions`. */
export function listServerCopies(
  resolutions: FieldResolution[],
  { source: { copyRules = [] } }: MappingContext,
): ServerCopy[] {
  if (copyRules.length === 0) return [];
  // An optional field is metadata or itself a copy, and the server does not copy it again.
  const sourceNames = resolutions.flatMap((resolution) =>
    resolution.node && !resolution.node.field.optional && isSkippedOrHashed(resolution) ? resolution.node.name : [],
  );
  return sourceNames.flatMap((sourceName) =>
    copyRules.flatMap((rule) => {
      const destinationName = findCopyDestination(rule, sourceName);
      if (destinationName === undefined || destinationName === sourceName) return [];
      return { sourceName, destinationName, isInDocument: rule.isInDocument };
    }),
  );
}

/**
 * Blocks `resolution` if the source value that it writes unmasked is one of `copies`, or a document that still contains
 * such a copy.
 */
export function checkCopyLeaks(
  resolution: FieldResolution,
  { path }: SourceValue,
  copies: ServerCopy[],
  context: MappingContext,
): void {
  const { source, tree, resolutionsByNode } = context;
  const { row } = resolution;
  const isDocument = path.length === 1 && path[0] === source.document;
  const findResolution = (name: string) => resolutionsByNode.get(tree.findByPath([name]));
  const leakedCopies = copies.filter(({ destinationName, isInDocument }) =>
    isDocument ? isInDocument && !isSkippedOrHashed(findResolution(destinationName)) : destinationName === path[0],
  );
  const [firstCopy] = leakedCopies;
  if (!firstCopy || row.findings.some(({ message }) => message.code === 'mapping.server-copy')) return;

  let fix: Fix | undefined;
  if (isDocument) {
    // A destination that has an entry is a column, whose own finding has the fix.
    const names = new Set(leakedCopies.map(({ destinationName }) => destinationName));
    const entriesToAdd = [...names].flatMap((from) =>
      findResolution(from)?.row.entryIndex === undefined ? { from, skip: true } : [],
    );
    const label = {
      code: 'mapping.fix.skip-copies' as const,
      params: { names: entriesToAdd.map(({ from }) => from).join(', ') },
    };
    if (entriesToAdd.length > 0) fix = { label, entries: { remove: [], add: entriesToAdd } };
  } else if (resolution.role === 'column' && resolution.node?.path[0] === path[0]) fix = SKIP_FIX;
  const params = { name: firstCopy.sourceName, destination: firstCopy.destinationName };
  row.findings.push({ ...createLossFinding('mapping.server-copy', params), field: row.from, fix });
}
