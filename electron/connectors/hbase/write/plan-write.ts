import { findBinaryCodec } from '#shared/connectors/hbase/binary-codec.ts';
import { CELL_TIMESTAMP, DEFAULT_FAMILY, isMapField } from '#shared/connectors/hbase/field-names.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { SourceField } from '#shared/model/schema.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WritePlan } from '#electron/connectors/api/connector.ts';
import type { Family } from '../client/gateway.ts';
import { discoverFields } from '../read/discover-fields.ts';
import { WHOLE_TABLE } from '../read/key-range.ts';
import { samplePages } from '../read/sample-pages.ts';
import type { Session } from '../session.ts';
import { findTimestampColumnIndex } from './encode-rows.ts';
import { listWrittenFamilies, listMissingFamilies } from './prepare-table.ts';
import {
  checkTableFeatures,
  getEncryptionAttributes,
  getVersionedFamilies,
  supportsAttributes,
} from './table-features.ts';

const SAMPLE_ROW_COUNT = 200;

export async function planWrite(
  session: Session,
  spec: TargetSpec<'hbase'>,
  writeSchema: WriteSchema,
): Promise<WritePlan> {
  const { table, mode, versions = 1 } = spec;
  const { gateway } = session;
  let descriptor = await gateway.describeTable(table);
  if (descriptor && gateway.fetchAttributes) descriptor = await gateway.fetchAttributes(table, descriptor);
  const requiredFamilies = listWrittenFamilies(writeSchema, spec);
  const hasTimestamps = findTimestampColumnIndex(writeSchema) >= 0;
  const plan: WritePlan = { actions: [], findings: checkWriteSchema(writeSchema) };
  const { actions, findings } = plan;

  if (requiredFamilies.length === 0 && mode !== 'delete') findings.push(createFinding('blocked', 'hbase.onlyKey'));
  if (versions > 1 && !hasTimestamps) findings.push(createFinding('note', 'hbase.versionsByClock', { versions }));
  if (spec.isSync) findings.push(...checkSyncSupport(spec, writeSchema));
  if (!descriptor) {
    const families = requiredFamilies.map((family) => family.name).join(', ');
    if (mode === 'update' || mode === 'delete') findings.push(createFinding('blocked', 'hbase.noTable', { table }));
    else actions.push({ code: 'hbase.createTable', params: { table, families, versions } });
    if (!gateway.addFamily) findings.push(createFinding('note', 'hbase.noRecord'));
    return plan;
  }

  const existingFamilies = descriptor.families;
  const writesAllFamilies = mode === 'replace' || mode === 'delete';
  const writtenFamilies = existingFamilies.filter(
    (family) => writesAllFamilies || requiredFamilies.some(({ name }) => name === family.name),
  );
  findings.push(...checkTableFeatures(table, descriptor, writtenFamilies));
  const missingFamilies = listMissingFamilies(existingFamilies, requiredFamilies);
  const createsFamilies = mode === 'replace' || missingFamilies.length > 0;
  const mayBeEncrypted = getEncryptionAttributes(descriptor) || existingFamilies.some(({ attributes }) => !attributes);
  if (createsFamilies && mayBeEncrypted && !supportsAttributes(session))
    findings.push(createFinding('blocked', 'hbase.cannotEncrypt', { table }));
  for (const { name: family } of missingFamilies) {
    if (family === DEFAULT_FAMILY && spec.family === undefined)
      findings.push(createMissingFamilyFinding(table, existingFamilies));
    else if (gateway.addFamily) actions.push({ code: 'hbase.addFamily', params: { family, table } });
    else findings.push(createFinding('blocked', 'hbase.cannotAddFamily', { family, table }));
  }
  for (const { name: family, versions: familyVersions } of existingFamilies) {
    if (familyVersions >= versions || !requiredFamilies.some(({ name }) => name === family)) continue;
    findings.push(createFinding('blocked', 'hbase.tooFewVersions', { family, kept: familyVersions, versions }));
  }
  if ((mode === 'create' || mode === 'update') && !gateway.checkAndMutate)
    findings.push(createLossFinding('hbase.notAtomic', { table, mode }));
  actions.push({ code: `hbase.mode.${mode as Exclude<typeof mode, 'sync'>}`, params: { table } });
  if (mode === 'delete') return plan;

  const pages = await samplePages(gateway, table, WHOLE_TABLE, SAMPLE_ROW_COUNT);
  if (pages.length === 0) plan.existingRowCount = 0;
  const { cells } = discoverFields([], pages, []);
  const sampledNames = new Set(cells.map(({ name }) => name));
  plan.addedFields = writeSchema.fields
    .filter(
      ({ path: [name = ''], exists }) =>
        !exists && name !== CELL_TIMESTAMP && !sampledNames.has(name.replace(/:.*\.\*$/, ':')),
    )
    .map(({ path }) => path[0]!);
  if (mode === 'replace') {
    findings.push(
      hasTimestamps ? createFinding('blocked', 'hbase.timedReplace') : createFinding('note', 'hbase.cannotSwap'),
    );
    return plan;
  }
  if (mode !== 'create' && versions === 1) {
    const families = [...getVersionedFamilies(writtenFamilies)].join(', ');
    findings.push(
      families
        ? createFinding('note', 'hbase.nullKeepsVersions', { families })
        : createFinding('note', 'hbase.nullClears'),
    );
  }
  findings.push(...findEncodingConflicts(cells, writeSchema));
  return plan;
}

function checkSyncSupport({ table, versions = 1 }: TargetSpec<'hbase'>, { fields }: WriteSchema): Finding[] {
  return [
    ...(versions > 1 ? [createFinding('blocked', 'sync.hbase.versions', { table })] : []),
    ...fields
      .filter(({ path }) => isMapField(path[0]!))
      .map(({ from, path }) => ({
        ...createFinding('blocked', 'sync.hbase.familyMap', { name: path[0]! }),
        field: from,
      })),
  ];
}

function checkWriteSchema({ fields, key }: WriteSchema): Finding[] {
  const nonMapFields = fields.filter(({ path, type }) => isMapField(path[0]!) && type.kind !== 'map');
  const binaryParts = key.length > 1 ? key.filter(({ encoding }) => encoding === 'binary') : [];
  return [
    ...nonMapFields.map(({ from, path }) => ({
      ...createFinding('blocked', 'hbase.notMap', { name: path[0]! }),
      field: from,
    })),
    ...binaryParts.map(({ from }) => ({ ...createFinding('warning', 'hbase.joinedKeyIsText'), field: from })),
  ];
}

/**
 * Returns a blocking finding for a job that sets no `family`, so that the default family is not added implicitly to an
 * existing table.
 */
function createMissingFamilyFinding(table: string, existingFamilies: Family[]): Finding {
  const names = existingFamilies.map((family) => family.name);
  return {
    ...createFinding('blocked', 'hbase.chooseFamily', { table, families: names.join(', ') }),
    fix: {
      label: { code: 'hbase.useFamily', params: { family: names[0]! } },
      setting: { path: ['to', 'family'], value: names[0]! },
    },
  };
}

/** Blocks a field with no `encoding` whose stored cells are binary, because readers would misread text among them. */
function findEncodingConflicts(storedCells: SourceField[], writeSchema: WriteSchema): Finding[] {
  const binaryColumnNames = new Set(
    storedCells.filter((cell) => cell.untyped?.encoding === 'binary').map((cell) => cell.name),
  );
  return writeSchema.fields
    .filter(
      ({ path, type, encoding }) => encoding === undefined && binaryColumnNames.has(path[0]!) && findBinaryCodec(type),
    )
    .map(({ from, path }) => ({
      ...createFinding('blocked', 'hbase.looksBinary', { name: path[0]! }),
      field: from,
      fix: { label: { code: 'hbase.writeBinary' }, field: { encoding: 'binary' } },
    }));
}
