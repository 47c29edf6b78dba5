import { useSampleResults } from '#renderer/state/job/sample-store.ts';
import { useT } from '#renderer/ui/localization.ts';

const MAX_VISIBLE_BYTES = 64;

/** Shows the encoded key of the first record in hexadecimal, for a store with binary keys. */
export function KeyBytes() {
  const t = useT();
  const bytes = useSampleResults((results) => results.keyBytes);
  if (!bytes) return null;
  const hex = Array.from(bytes.subarray(0, MAX_VISIBLE_BYTES), (byte) => byte.toString(16).padStart(2, '0')).join(' ');
  return (
    <section>
      <h3 className="section-label">{t('editor.keyBytes', { count: bytes.length })}</h3>
      <p className="key-bytes mono">{bytes.length > MAX_VISIBLE_BYTES ? `${hex} …` : hex}</p>
    </section>
  );
}
