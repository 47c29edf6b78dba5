// Converts between proleptic Gregorian dates and days since 1970. Years start in March internally, so that the leap day
// is last.

export const SECONDS_PER_DAY = 86_400;

const DAYS_PER_ERA = 146_097;
const DAYS_BEFORE_1970 = 719_468;

export interface CivilDate {
  year: number;
  month: number;
  day: number;
}

/** Divides non-negative 32-bit integers and truncates the result. It is several times faster than `Math.floor`. */
export const divideIntegers = (dividend: number, divisor: number): number => (dividend / divisor) | 0;

export function toEpochDays(year: number, month: number, day: number): number {
  const shiftedYear = month <= 2 ? year - 1 : year;
  const era = Math.floor(shiftedYear / 400);
  const yearOfEra = shiftedYear - era * 400;
  const dayOfYear = divideIntegers(153 * (month > 2 ? month - 3 : month + 9) + 2, 5) + day - 1;
  const dayOfEra = yearOfEra * 365 + (yearOfEra >> 2) - divideIntegers(yearOfEra, 100) + dayOfYear;
  return era * DAYS_PER_ERA + dayOfEra - DAYS_BEFORE_1970;
}

export function toCivilDate(epochDays: number): CivilDate {
  const era = Math.floor((epochDays + DAYS_BEFORE_1970) / DAYS_PER_ERA);
  const dayOfEra = (epochDays + DAYS_BEFORE_1970 - era * DAYS_PER_ERA) | 0;
  const leapDays =
    divideIntegers(dayOfEra, 1460) - divideIntegers(dayOfEra, 36_524) + divideIntegers(dayOfEra, 146_096);
  const yearOfEra = divideIntegers(dayOfEra - leapDays, 365);
  const dayOfYear = dayOfEra - (365 * yearOfEra + (yearOfEra >> 2) - divideIntegers(yearOfEra, 100));
  const shiftedMonth = divideIntegers(5 * dayOfYear + 2, 153);
  const month = shiftedMonth < 10 ? shiftedMonth + 3 : shiftedMonth - 9;
  const day = dayOfYear - divideIntegers(153 * shiftedMonth + 2, 5) + 1;
  return { year: yearOfEra + era * 400 + (month <= 2 ? 1 : 0), month, day };
}

export function isValidDate(year: number, month: number, day: number): boolean {
  if (month < 1 || month > 12 || day < 1) return false;
  return day <= 28 || toCivilDate(toEpochDays(year, month, day)).day === day;
}

/** Returns the ISO weekday, from 1 for Monday to 7 for Sunday. */
export const getWeekday = (epochDays: number): number => ((((epochDays + 3) % 7) + 7) % 7) + 1;

/** Returns the ISO week and its year, which is the year that contains the week's Thursday. */
export function getIsoWeek(epochDays: number): { year: number; week: number } {
  const thursday = epochDays - getWeekday(epochDays) + 4;
  const { year } = toCivilDate(thursday);
  return { year, week: Math.floor((thursday - toEpochDays(year, 1, 1)) / 7) + 1 };
}

export function convertIsoWeekToEpochDays(year: number, week: number, weekday: number): number {
  const januaryFourth = toEpochDays(year, 1, 4);
  return januaryFourth - getWeekday(januaryFourth) + (week - 1) * 7 + weekday;
}
