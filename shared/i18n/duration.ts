/** Formats `milliseconds` as `4.2 s` below one minute, and otherwise as `12:05` or `1:12:05`. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 60) return `${(Math.floor(seconds * 10) / 10).toFixed(1)} s`;
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor).slice(seconds < 3600 ? 1 : 0);
  return parts.map((part, index) => String(part).padStart(index ? 2 : 1, '0')).join(':');
}
