import type { Message } from '../i18n/message.ts';
import { getCellText, VALUE } from '../model/batch.ts';
import { isNested } from '../model/logical-type.ts';
import type { ConvertedBatch } from './converter.ts';
import type { Mapping } from './mapping.ts';

const MAX_DISPLAYED_KEY_CHARS = 200;

/**
 * Returns a record key for each row that has an id. Two rows have the same record key if one row would overwrite the
 * other. The key consists of the id, the values that select the index, and any version. It excludes routing, because
 * two routing values can map to the same shard.
 */
export function listRecordKeys(
  { writeSchema, columnPlans }: Mapping,
  { ids, inputs, columns }: ConvertedBatch,
): string[] {
  const qualifierColumns = [
    ...writeSchema.inputs.flatMap(({ name }, index) =>
      columnPlans.inputs[index]!.required ? [inputs.get(name)!] : [],
    ),
    ...columns.filter((_, index) => {
      const { metadata, type } = writeSchema.fields[index]!;
      return metadata && type.kind !== 'string' && !isNested(type);
    }),
  ];
  const recordKeys: string[] = [];
  ids!.states.forEach((state, row) => {
    if (state !== VALUE) return;
    const id = getCellText(ids!, row)!;
    if (id)
      recordKeys.push(
        qualifierColumns.reduce((text, column) => `${text}\0${getCellText(column, row)?.toLowerCase()}`, id),
      );
  });
  return recordKeys;
}

export function createKeyCollisionMessage({ implicitKey }: Mapping, recordKey: string): Message {
  const { names, distinguishingNames } = implicitKey!;
  const value = recordKey.split('\0', 1)[0]!.slice(0, MAX_DISPLAYED_KEY_CHARS);
  const params = { key: names.join(', '), value, wider: [...distinguishingNames, ...names].join(', ') };
  return { code: distinguishingNames.length > 0 ? 'mapping.shared-key-wider' : 'mapping.shared-key', params };
}
