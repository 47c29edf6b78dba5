import { isDeepStrictEqual } from 'node:util';
import { getFieldDeclaration, DEFAULT_TYPE_CLASSES } from '#shared/connectors/solr/field-types.ts';
import { logicalTypeSchema } from '#shared/formats/logical-type.ts';
import { serializeObject } from '#shared/formats/stored-object.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { getInnermostElementType } from '#shared/model/logical-type.ts';
import type { WriteSchema, TargetField } from '#shared/model/write-schema.ts';
import type { WritePlan } from '#electron/connectors/api/connector.ts';
import type { SolrApi } from '../client/solr-api.ts';
import type { Cluster } from '../cluster.ts';
import type { Schema } from '../schema.ts';
import { checkDeclaredField, isFieldPopulatedBySolr, listMappedNames } from './field-checks.ts';
import { type ExistingCollection, inspectTarget } from './inspect-target.ts';
import { planWriteStrategy } from './plan-strategy.ts';
import { buildSchemaCommands, listUndeclaredFields } from './schema-changes.ts';
import { isPartialMode, readTargetContents } from './target-contents.ts';
import { mayAlterField } from './update-chain.ts';

export async function planWrite(
  api: SolrApi,
  spec: TargetSpec<'solr'>,
  writeSchema: WriteSchema,
  mayScan: boolean,
): Promise<WritePlan> {
  const { collection, mode } = spec;
  const { cluster, existing } = await inspectTarget(api, collection);
  const newFields = mode === 'delete' ? [] : listUndeclaredFields(writeSchema, existing?.schema);
  const plan: WritePlan = { actions: [], findings: [] };
  const { actions, findings } = plan;
  if (newFields.length > 0) {
    plan.definition = {
      language: 'json',
      text: JSON.stringify(buildSchemaCommands(newFields, existing?.schema), null, 2),
    };
  }
  if (!existing) {
    findings.push(...checkCollectionCreation(cluster, spec));
    actions.push({ code: 'solr.create', params: { collection, count: newFields.length } });
    return plan;
  }

  const { schema, readOnlyReason, chain } = existing;
  const contents = await readTargetContents(api, cluster, existing);
  plan.existingRowCount = contents.documentCount;
  for (const field of newFields) {
    if (readOnlyReason) findings.push(createReadOnlySchemaFinding(field, collection, readOnlyReason, schema));
    else findings.push(...checkFieldType(field, collection, schema));
  }
  if (newFields.length > 0) actions.push({ code: 'solr.addFields', params: { collection, count: newFields.length } });
  const strategy = await planWriteStrategy({ api, spec, writeSchema, cluster, target: existing, contents, mayScan });
  actions.push(...strategy.actions);
  findings.push(...strategy.findings);
  if (mode === 'delete') return plan;

  const mappedNames = listMappedNames(writeSchema);
  // An atomic update also copies the stored fields that the job does not map.
  const sourceNames = isPartialMode(mode) ? mappedNames.union(contents.populatedFields) : mappedNames;
  plan.addedFields = [...mappedNames].filter(
    (name) =>
      !schema.fields.has(name) &&
      (!contents.populatedFields.has(name) || newFields.some(({ path }) => path[0] === name)),
  );
  plan.uncomparableFields = [...writeSchema.fields.keys()].filter((index) => {
    const field = writeSchema.fields[index]!;
    return (
      field.path[0] !== schema.key &&
      (mayAlterField(chain, field) || isFieldPopulatedBySolr(schema, field.path[0]!, sourceNames))
    );
  });
  if (chain.kind !== 'plain') findings.push(createFinding('note', `solr.chain.${chain.kind}`, { collection }));
  for (const field of writeSchema.fields)
    if (!newFields.includes(field)) findings.push(...checkDeclaredField(field, schema, sourceNames));
  if (!isPartialMode(mode)) findings.push(...checkRequiredFields(schema, mappedNames));
  return plan;
}

/** Blocks a new field whose type the schema lacks and Forager cannot declare, or defines as another kind of vector. */
function checkFieldType(field: TargetField, collection: string, schema: Schema): Finding[] {
  const { type, vectorType } = getFieldDeclaration(field.type);
  const declared = schema.fieldTypes.get(type);
  const isUsable = vectorType
    ? !declared || isDeepStrictEqual(declared, vectorType)
    : declared || Object.hasOwn(DEFAULT_TYPE_CLASSES, type);
  const code = declared ? 'solr.vectorTypeDiffers' : 'solr.unknownType';
  return isUsable ? [] : [{ ...createFinding('blocked', code, { type, collection }), field: field.from }];
}

function checkCollectionCreation(cluster: Cluster, { collection, mode, settings = {} }: TargetSpec<'solr'>): Finding[] {
  if (mode === 'update' || mode === 'delete') return [createFinding('blocked', 'solr.noCollection', { collection })];
  if (cluster.mode !== 'cloud') return [createFinding('blocked', 'solr.cannotCreateCore', { collection })];
  if (!/^(?!-)[\w.-]+$/.test(collection)) return [createFinding('blocked', 'solr.badName', { collection })];
  const reservedNames = Object.keys(settings).filter((name) =>
    ['collection.configName', 'async', 'alias'].includes(name),
  );
  return reservedNames.map((name) => createFinding('blocked', 'solr.reservedSetting', { name }));
}

/**
 * Returns the blocker for a field that cannot be added. Its fix is a name that matches a dynamic field of the same
 * type.
 */
function createReadOnlySchemaFinding(
  field: TargetField,
  collection: string,
  reason: NonNullable<ExistingCollection['readOnlyReason']>,
  schema: Schema,
): Finding {
  const name = field.path[0]!;
  const matchingField = schema.dynamicFields.find((dynamicField) => {
    const type = schema.getLogicalType(dynamicField);
    const [actualType, expectedType] = [getInnermostElementType(type), getInnermostElementType(field.type)].map(
      (element) => JSON.stringify(serializeObject(logicalTypeSchema, { ...element, native: undefined })),
    );
    return (
      dynamicField.stored &&
      /^\*./.test(dynamicField.name) &&
      type.kind === field.type.kind &&
      actualType === expectedType
    );
  });
  const to = matchingField && name + matchingField.name.slice(1);
  return {
    ...createFinding('blocked', `solr.frozen.${reason}`, { name, collection }),
    field: field.from,
    fix:
      to === undefined ? undefined : { label: { code: 'solr.useDynamicField', params: { name: to } }, field: { to } },
  };
}

function checkRequiredFields(schema: Schema, mappedNames: Set<string>): Finding[] {
  const filledNames = new Set([schema.key!, ...mappedNames]);
  return [...schema.fields.values()]
    .filter(
      ({ name, required }) => required && !filledNames.has(name) && !isFieldPopulatedBySolr(schema, name, filledNames),
    )
    .map(({ name }) => createFinding('blocked', 'solr.required', { name }));
}
