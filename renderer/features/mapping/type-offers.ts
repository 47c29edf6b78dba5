import type { MappedField } from '#shared/mapping/mapping.ts';
import { toSnakeCase } from '#shared/mapping/names.ts';
import { getInnermostElementType } from '#shared/model/logical-type.ts';
import type { Editor } from '#renderer/state/mapping/editor-context.ts';

/** An alternative to a new field's automatic type, which changes how the field can be queried. */
export interface TypeOffer {
  kind: 'nested' | 'searchable';
  /** The value of the entry's `type`. */
  type: string;
  isApplied: boolean;
}

export function findTypeOffer({ dialect }: Editor, { target }: MappedField): TypeOffer | undefined {
  if (!target || target.exists || target.metadata) return undefined;
  const { nested, searchableText } = dialect.alternativeTypes ?? {};
  const elementType = getInnermostElementType(target.type);
  const nativeName = elementType.native?.name;
  if (nested && target.type.kind === 'array' && elementType.kind === 'struct')
    return { kind: 'nested', type: nested, isApplied: nativeName === nested };
  if (!searchableText || target.type.kind !== 'string') return undefined;
  const isApplied = nativeName === searchableText.nativeName;
  const isOffered = isApplied || nativeName === searchableText.replacedName;
  return isOffered ? { kind: 'searchable', type: searchableText.type, isApplied } : undefined;
}

const NAME_SUFFIX = /(^|_)(name|title)$|姓名|名称|标题/;
const PERSONAL_NAME = /(^|_)(first|last|full|given|family|middle|sur)_?name$/;
const SEVERAL_WORDS = /\p{L}\S* +\p{L}|\p{Script=Han}{2}/u;

/** Whether `field` holds names that people search by word, as opposed to identifiers such as host names. */
function holdsNames({ path, profile }: MappedField): boolean {
  const name = toSnakeCase(path.at(-1) ?? '');
  const hasWords = profile?.examples.some((example) => SEVERAL_WORDS.test(example)) === true;
  return PERSONAL_NAME.test(name) || (NAME_SUFFIX.test(name) && hasWords);
}

/** Returns the offers for the Review tab. A field whose type the job or its own store determined gets no offer. */
export function listTypeOffers(editor: Editor): { field: MappedField; offer: TypeOffer }[] {
  const { job, mapping, dialect } = editor;
  if (!dialect.alternativeTypes || job.from.store === job.to.store || mapping.source.origins?.store === job.to.store)
    return [];
  return mapping.fields.flatMap((field) => {
    const offer = findTypeOffer(editor, field);
    if (!offer || offer.isApplied || job.fields?.[field.entryIndex ?? -1]?.type !== undefined) return [];
    return offer.kind === 'nested' || (field.keyPartIndex === undefined && holdsNames(field)) ? [{ field, offer }] : [];
  });
}
