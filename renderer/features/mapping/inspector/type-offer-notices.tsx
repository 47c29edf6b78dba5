import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';
import { changeFields } from '../field-actions.ts';
import { listTypeOffers } from '../type-offers.ts';

const MAX_VISIBLE_OFFERS = 4;

export function TypeOfferNotices() {
  const t = useT();
  const editor = useEditor();
  return listTypeOffers(editor)
    .slice(0, MAX_VISIBLE_OFFERS)
    .map(({ field, offer: { kind, type } }) => (
      <Notice key={field.id} tone="accent">
        <p>{t(`editor.offer.${kind}.why`, { field: field.from })}</p>
        <Button size="small" className="finding-fix" onPress={() => changeFields(editor, [field], { type })}>
          {t(`editor.offer.${kind}.apply`, { field: field.from })}
        </Button>
      </Notice>
    ));
}
