import * as z from 'zod';

/** A dotted name, or a list of segments if dots would be ambiguous. */
export const fieldNameSchema = z.union([z.string().min(1), z.array(z.string()).min(1)]);

/** The path of a field from the root of its record. It is a list of segments, because a name may contain dots. */
export type Path = readonly string[];

/** Returns `path` in dotted notation, as displayed to users and written in job files. */
export const formatPath = (path: Path): string => (path.length === 1 ? path[0]! : path.join('.'));

/** Returns a string that uniquely identifies `path`, for use as a map key. */
export const toPathKey = (path: Path): string => (path.length === 1 ? path[0]! : path.join('\u0000'));

export const startsWithPath = (path: Path, prefix: Path): boolean =>
  prefix.length <= path.length && prefix.every((segment, index) => segment === path[index]);
