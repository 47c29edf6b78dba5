import './truncated-name.css';

const SUFFIX_LENGTH = 10;
/** Matches printable ASCII text, in which all characters of a monospace font have the same width. */
const ASCII_PATTERN = /^[ -~]*$/;

/** Truncates `name` in the middle if it does not fit, because long names often differ only in their suffix. */
export function TruncatedName({ name, mono = true }: { name: string; mono?: boolean }) {
  const characters = [...name];
  const fontClass = mono ? 'mono' : '';
  const minLength = mono ? 2 * SUFFIX_LENGTH : SUFFIX_LENGTH + 4;
  if (characters.length <= minLength) return <span className={`truncate ${fontClass}`}>{name}</span>;
  return (
    <span className={`truncated-name ${fontClass}`} data-even={(mono && ASCII_PATTERN.test(name)) || undefined}>
      <span className="truncate">{characters.slice(0, -SUFFIX_LENGTH).join('')}</span>
      <span>{characters.slice(-SUFFIX_LENGTH).join('')}</span>
    </span>
  );
}
