import { encodeText } from './bytes.ts';
import { createEmptyDateTime, type TimeFormat } from './parsed-date-time.ts';
import { findTimeFormat } from './time-format.ts';

const DAY_PATTERNS = [
  ...['yyyy-MM-dd', 'yyyy/MM/dd', 'yyyy.MM.dd', 'yyyy年MM月dd日'],
  ...['dd/MM/yyyy', 'MM/dd/yyyy', 'dd.MM.yyyy', 'dd-MM-yyyy', 'MM-dd-yyyy'],
  ...['dd MMM yyyy', 'dd-MMM-yyyy', 'MMM dd, yyyy', 'dd MMMM yyyy', 'MMMM dd, yyyy'],
];
const TIME_SUFFIXES = ['', ' HH:mm:ss', ' HH:mm', ' HH:mm:ss[.SSS]', ' h:mm:ss a', ' h:mm a'];
const UNSEPARATED_PATTERNS = ['yyyyMMdd', 'yyyyMMddHHmmss', 'yyyyMMddHHmm', 'epoch_second', 'epoch_millis'];
const OTHER_PATTERNS = ['dd/MMM/yyyy:HH:mm:ss Z', 'EEE, dd MMM yyyy HH:mm:ss z', 'iso8601'];

/** Returns the variant of `pattern` that also accepts a one-digit day, month and hour. */
const toUnpaddedPattern = (pattern: string) => pattern.replace(/(?<![MdH])([MdH])\1(?!\1)/g, '$1');

/** Any number parses in several formats, so a format without separators must give a time from 1900 or 1990 to 2100. */
const MAX_PLAUSIBLE_SECONDS = Date.UTC(2100, 0) / 1000;
function isPlausibleTime(pattern: string, seconds: number): boolean {
  if (!UNSEPARATED_PATTERNS.includes(pattern) && pattern !== 'iso8601') return true;
  return seconds >= Date.UTC(pattern.startsWith('epoch') ? 1990 : 1900, 0) / 1000 && seconds < MAX_PLAUSIBLE_SECONDS;
}

const MAX_DATE_LENGTH = 40;
const mayBeDate = (text: string) => text.length <= MAX_DATE_LENGTH && /\d{4}/.test(text);

function compileCandidateFormats(): Map<string, TimeFormat> {
  const separatedPatterns = DAY_PATTERNS.flatMap((day) => TIME_SUFFIXES.map((time) => day + time));
  const patterns = [
    ...separatedPatterns,
    ...separatedPatterns.map(toUnpaddedPattern),
    ...UNSEPARATED_PATTERNS,
    ...OTHER_PATTERNS,
  ];
  return new Map(patterns.map((pattern) => [pattern, findTimeFormat(pattern)!]));
}

let candidateFormats: Map<string, TimeFormat> | undefined;

/**
 * Returns the date patterns that parse the most of `texts`. The result has several patterns only if they read the
 * texts as different times, as `dd/MM/yyyy` and `MM/dd/yyyy` do for `01/02/2024`.
 */
export function proposeDatePatterns(texts: Iterable<string>): string[] {
  const values = [...new Set(texts)].filter(mayBeDate).map((text) => encodeText(text.trim()));
  if (values.length === 0) return [];
  candidateFormats ??= compileCandidateFormats();
  const dateTime = createEmptyDateTime();
  const patternsByResult = new Map<string, string>();
  let maxMatchCount = 1;
  for (const [pattern, format] of candidateFormats) {
    const times = values.flatMap((bytes) =>
      format.read(bytes, 0, bytes.length, dateTime) && isPlausibleTime(pattern, dateTime.localEpochSeconds)
        ? dateTime.localEpochSeconds
        : [],
    );
    if (times.length < maxMatchCount) continue;
    if (times.length > maxMatchCount) patternsByResult.clear();
    maxMatchCount = times.length;
    if (!patternsByResult.has(times.join())) patternsByResult.set(times.join(), pattern);
  }
  return [...patternsByResult.values()];
}
