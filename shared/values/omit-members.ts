import { LIMITS } from '../model/limits.ts';
import { formatPath, type Path, startsWithPath } from '../model/path.ts';
import type { ByteWriter } from './bytes.ts';
import { InvalidValueError, type Cast, toNonNullCast } from './cast.ts';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  forEachElement,
  forEachMember,
  OPEN_ARRAY,
  OPEN_OBJECT,
} from './json-scan.ts';
import { KeyTable } from './key-table.ts';

type ValueWriter = (bytes: Uint8Array, start: number, end: number, out: ByteWriter, depth: number) => void;

const writeUnchanged: ValueWriter = (bytes, start, end, out) => out.writeBytes(bytes, start, end);

interface OmitOptions {
  /** If true, the key `a.b` is treated as the member `b` of `a`. */
  splitsDottedKeys: boolean;
  /** Returns true for the dotted path of any additional member to omit. */
  shouldOmit?: (name: string) => boolean;
}

const getKeyPath = (key: string, { splitsDottedKeys }: OmitOptions) => (splitsDottedKeys ? key.split('.') : [key]);

function compileOmittingWriter(paths: Path[], parentPath: Path, options: OmitOptions): ValueWriter {
  const { shouldOmit } = options;
  if (paths.length === 0 && !shouldOmit) return writeUnchanged;
  const writers = new KeyTable((key): ValueWriter | undefined => {
    const keyPath = getKeyPath(key, options);
    if (paths.some((path) => startsWithPath(keyPath, path))) return undefined;
    if (
      shouldOmit &&
      keyPath.some((_, index) => shouldOmit(formatPath([...parentPath, ...keyPath.slice(0, index + 1)])))
    )
      return undefined;
    const nestedPaths = paths.filter((path) => startsWithPath(path, keyPath)).map((path) => path.slice(keyPath.length));
    return compileOmittingWriter(nestedPaths, [...parentPath, ...keyPath], options);
  });

  const writeObject: ValueWriter = (bytes, start, _end, out, depth) => {
    out.writeByte(OPEN_OBJECT);
    const contentStart = out.length;
    writers.startObject();
    forEachMember(bytes, start, (keyStart, keyEnd, valueStart, valueEnd) => {
      const writeMember = writers.find(bytes, keyStart, keyEnd);
      if (!writeMember) return;
      if (out.length > contentStart) out.writeByte(COMMA);
      out.writeBytes(bytes, keyStart, keyEnd);
      out.writeByte(COLON);
      writeMember(bytes, valueStart, valueEnd, out, depth + 1);
    });
    out.writeByte(CLOSE_OBJECT);
  };

  const writeArray: ValueWriter = (bytes, start, _end, out, depth) => {
    out.writeByte(OPEN_ARRAY);
    const contentStart = out.length;
    forEachElement(bytes, start, (valueStart, valueEnd) => {
      if (out.length > contentStart) out.writeByte(COMMA);
      writeValue(bytes, valueStart, valueEnd, out, depth + 1);
    });
    out.writeByte(CLOSE_ARRAY);
  };

  const writeValue: ValueWriter = (bytes, start, end, out, depth) => {
    if (depth > LIMITS.depth) throw new InvalidValueError('value.too-deep', { limit: LIMITS.depth });
    if (bytes[start] === OPEN_OBJECT) writeObject(bytes, start, end, out, depth);
    else (bytes[start] === OPEN_ARRAY ? writeArray : writeUnchanged)(bytes, start, end, out, depth);
  };
  return writeValue;
}

/** Compiles a cast that copies JSON without the members at `paths`, including inside arrays. */
export function compileOmitMembersCast(paths: Path[], options: OmitOptions): Cast {
  const normalizedPaths = paths.map((path) => path.flatMap((key) => getKeyPath(key, options)));
  const writeValue = compileOmittingWriter(normalizedPaths, [], options);
  return toNonNullCast((bytes, start, end, out) => writeValue(bytes, start, end, out, 0));
}
