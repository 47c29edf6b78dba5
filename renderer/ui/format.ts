import { formatDuration } from '#shared/i18n/duration.ts';
import type { Language } from '#shared/i18n/message.ts';

const BYTE_UNITS = ['B', 'KB', 'MB', 'GB', 'TB', 'PB'];

export type Formatter = ReturnType<typeof createFormatter>;

export function createFormatter(language: Language) {
  const integerFormat = new Intl.NumberFormat(language, { maximumFractionDigits: 0 });
  const shareFormat = new Intl.NumberFormat(language, { style: 'percent', minimumFractionDigits: 1 });
  const compactFormat = new Intl.NumberFormat(language, { notation: 'compact', maximumFractionDigits: 1 });
  const dateTimeFormat = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'short' });
  const recentTimeFormat = new Intl.DateTimeFormat(language, {
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  });
  const dateFormat = new Intl.DateTimeFormat(language, { dateStyle: 'medium' });
  return {
    /** Formats an integer with grouping separators, such as 1,234,567. */
    number: (value: number) => integerFormat.format(value),
    /** Formats a number in compact notation, such as 1.2M. */
    compact: (value: number) => compactFormat.format(value),
    /** Formats `ratio` as a percentage, rounded down so that 100% appears only for a ratio of 1. */
    percent: (ratio: number) => `${Math.floor(ratio * 100)}%`,
    /** Formats `ratio` as a percentage with one decimal place. 0% and 100% appear only if they are exact. */
    share(ratio: number) {
      if (ratio === 0 || ratio === 1) return `${ratio * 100}%`;
      if (ratio < 0.001) return `<${shareFormat.format(0.001)}`;
      return shareFormat.format(Math.min(ratio, 0.999));
    },
    bytes(value: number) {
      const unitIndex = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), BYTE_UNITS.length - 1);
      const scaledValue = value / 1024 ** unitIndex;
      return `${scaledValue.toFixed(unitIndex > 0 && scaledValue < 10 ? 1 : 0)} ${BYTE_UNITS[unitIndex]}`;
    },
    duration: formatDuration,
    /** Formats a time of the current year without the year, and an earlier time as a date. */
    shortDateTime(time: string) {
      const date = new Date(time);
      return (date.getFullYear() === new Date().getFullYear() ? recentTimeFormat : dateFormat).format(date);
    },
    dateTime: (time: string | number) => dateTimeFormat.format(new Date(time)),
  };
}
