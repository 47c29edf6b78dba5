import type { Fix } from '#shared/model/finding.ts';
import type { FieldEntry } from '#shared/model/job.ts';
import { formatFieldName, type SourceNode } from '../source-tree.ts';
import {
  createFieldResolution,
  createMappedField,
  type FieldResolution,
  reportFinding,
  SKIP_FIX,
} from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

/** The job's `fields` entries, matched with the source's fields. */
export interface MatchedEntries {
  /** For each source field, the indices of its entries in the job's `fields`. */
  indicesByNode: Map<SourceNode, number[]>;
  /** The objects that contain a listed field at any depth. */
  listedAncestors: Set<SourceNode>;
  /** The fields that the job lists but that neither the schema nor the sample contains. */
  assumedNodes: Set<SourceNode>;
  /** Maps each skipped name that does not exist in the source to the most similar field name. */
  suspectedSkipTypos: Map<string, string>;
  /** The resolutions of the entries that have no source field. */
  sourceless: FieldResolution[];
}

export const createUseFieldFix = (name: string): Fix => ({
  label: { code: 'mapping.fix.use', params: { name } },
  field: { from: name },
});

function reportMissingField(resolution: FieldResolution, { tree }: MappingContext): void {
  if (resolution.options.skip) return reportFinding(resolution, 'note', 'mapping.no-such-field');
  const nearestMatch = tree.suggestName(resolution.row.from);
  if (nearestMatch !== undefined)
    reportFinding(
      resolution,
      'blocked',
      'mapping.no-such-field-near',
      { near: nearestMatch },
      createUseFieldFix(nearestMatch),
    );
  else reportFinding(resolution, 'blocked', 'mapping.no-such-field', undefined, SKIP_FIX);
}

/**
 * Creates the resolution for an entry without a source field: a constant, or a field that does not exist in the source.
 */
export function createSourcelessResolution(
  entry: FieldEntry,
  entryIndex: number | undefined,
  context: MappingContext,
): FieldResolution {
  const name = formatFieldName(entry.from ?? entry.to ?? '');
  const resolution = createFieldResolution(createMappedField(`?${name}#${entryIndex}`, name, entryIndex), entry, [
    name,
  ]);
  resolution.row.included = !entry.skip;
  const isConstant = entry.transforms?.some((transform) => typeof transform === 'object' && 'constant' in transform);
  if (entry.from !== undefined) {
    resolution.row.path = [entry.from].flat();
    reportMissingField(resolution, context);
  } else if (!isConstant || entry.to === undefined) reportFinding(resolution, 'blocked', 'mapping.entry-without-from');
  else if (!entry.skip) resolution.role = 'column';
  return resolution;
}

export function matchFieldEntries(context: MappingContext): MatchedEntries {
  const { job, tree } = context;
  const entries: MatchedEntries = {
    indicesByNode: new Map(),
    listedAncestors: new Set(),
    assumedNodes: new Set(),
    suspectedSkipTypos: new Map(),
    sourceless: [],
  };

  function findEntryNode({ from, skip, type }: FieldEntry): SourceNode | undefined {
    if (from === undefined) return undefined;
    const knownNode = tree.findByName(from);
    // An unknown field is assumed to exist if it is only skipped, or if it has a type and its name is not a likely
    // typo.
    if (knownNode || !(skip || type)) return knownNode;
    // Names such as `uid` and `source` resemble metadata, but are common fields of a document.
    const name = formatFieldName(from);
    const nearestMatch = skip ? tree.suggestName(name) : tree.findNearestName(name, name.startsWith('_'));
    const assumedNode = skip || nearestMatch === undefined ? tree.assumeField(from) : undefined;
    if (assumedNode && !skip) entries.assumedNodes.add(assumedNode);
    if (skip && nearestMatch !== undefined) entries.suspectedSkipTypos.set(name, nearestMatch);
    return assumedNode;
  }

  job.fields?.forEach((entry, entryIndex) => {
    const node = findEntryNode(entry);
    if (!node) return void entries.sourceless.push(createSourcelessResolution(entry, entryIndex, context));
    entries.indicesByNode.getOrInsertComputed(node, () => []).push(entryIndex);
    if (!entry.skip)
      for (let ancestor = node.parent; ancestor; ancestor = ancestor.parent) entries.listedAncestors.add(ancestor);
  });
  return entries;
}
