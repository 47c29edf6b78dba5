import type { LogicalType } from '../model/logical-type.ts';
import { decodeText, encodeText } from './bytes.ts';
import { InvalidValueError, type Cast, formatExcerpt } from './cast.ts';
import { forEachMember, OPEN_ARRAY, OPEN_OBJECT, readScalarText, readString } from './json-scan.ts';

const NUMBER = '\\s*"?(-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][+-]?\\d+)?)"?\\s*';
const SINGLE_NUMBER = new RegExp(`^${NUMBER}$`);
const LAT_FIRST = new RegExp(`^${NUMBER},${NUMBER}$`);
const LON_FIRST = new RegExp(`^(?:\\[${NUMBER},${NUMBER}\\]|POINT\\s*\\(${NUMBER}\\s${NUMBER}\\))$`, 'i');
/** Matches a JSON object that may be a point: two members, no escapes, and no nesting except an array of numbers. */
const FLAT_OBJECT = /^\{(?:\s*"\w+"\s*:\s*(?:"[\w.+-]*"|[\d.eE+-]+|\[[\d\s,.eE+-]*\])\s*,?){2}\}$/;

type Coordinates = [lat: string | undefined, lon: string | undefined];

function parsePointText(text: string): Coordinates {
  if (FLAT_OBJECT.test(text)) return parsePointObject(encodeText(text), 0);
  const lonFirst = LON_FIRST.exec(text);
  if (lonFirst) return [lonFirst[2] ?? lonFirst[4], lonFirst[1] ?? lonFirst[3]];
  const latFirst = LAT_FIRST.exec(text);
  return [latFirst?.[1], latFirst?.[2]];
}

/** An object with any member beyond the two coordinates, such as an altitude, is not parsed as a point. */
function parsePointObject(bytes: Uint8Array, offset: number): Coordinates {
  const members = new Map<string, string>();
  forEachMember(bytes, offset, (keyStart, keyEnd, start, end) => {
    members.set(readString(bytes, keyStart, keyEnd), decodeText(bytes, start, end));
  });
  if (members.size !== 2) return [undefined, undefined];
  if (members.get('type')?.toLowerCase() === '"point"') return parsePointText(members.get('coordinates') ?? '');
  return [SINGLE_NUMBER.exec(members.get('lat') ?? '')?.[1], SINGLE_NUMBER.exec(members.get('lon') ?? '')?.[1]];
}

/** Returns the coordinates of a point as text. Accepts an object, GeoJSON, `[lon, lat]`, `"lat,lon"` or WKT. */
export function readPoint(bytes: Uint8Array, start: number, end: number): { lat: string; lon: string } | undefined {
  const [lat, lon] =
    bytes[start] === OPEN_OBJECT
      ? parsePointObject(bytes, start)
      : parsePointText(readScalarText(bytes, start, end).trim());
  return lat === undefined || lon === undefined ? undefined : { lat, lon };
}

/** Compiles a cast from a JSON point to `{"lat":…,"lon":…}` or `[lon, lat]`, depending on `outputFormat`. */
export function compilePointCast(outputFormat: 'object' | 'array'): Cast {
  return (bytes, start, end, out) => {
    const point = readPoint(bytes, start, end);
    if (!point) throw new InvalidValueError('value.not-point', { value: formatExcerpt(bytes, start, end) });
    out.writeText(outputFormat === 'array' ? `[${point.lon},${point.lat}]` : `{"lat":${point.lat},"lon":${point.lon}}`);
    return true;
  };
}

/** Returns whether a JSON array is a single point, as opposed to a list of points. */
export const isCoordinatePair = (bytes: Uint8Array, start: number, end: number): boolean =>
  /^\[\s*[-\d]/.test(decodeText(bytes, start, Math.min(end, start + 64)));

/**
 * Returns whether a JSON value is an array of `element` values, as opposed to a single value such as a coordinate pair.
 */
export const isJsonList = (bytes: Uint8Array, start: number, end: number, element: LogicalType | undefined): boolean =>
  bytes[start] === OPEN_ARRAY && !(element?.kind === 'point' && isCoordinatePair(bytes, start, end));
