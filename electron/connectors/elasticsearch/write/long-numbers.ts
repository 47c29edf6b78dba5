import { decodeText } from '#shared/values/bytes.ts';
import { QUOTE, skipString, skipValue } from '#shared/values/json-scan.ts';
import type { JsonEncoder } from '#shared/values/json-write.ts';
import { isRoundedByDouble } from '#shared/values/numbers.ts';

/** A double represents any 15 significant digits exactly, and a fraction also has a decimal point. */
const MAX_SAFE_CHARACTERS = 16;

/**
 * Copies JSON, and quotes each fraction that a double would round. For an update or a pipeline the server parses and
 * reserializes the document, which preserves all digits only in a string. A numeric field still indexes the quoted
 * value.
 */
export const quoteLongNumbers: JsonEncoder = (bytes, start, end, out) => {
  let copiedOffset = start;
  for (let offset = start; end - offset > MAX_SAFE_CHARACTERS;) {
    const byte = bytes[offset]!;
    if (byte === QUOTE) offset = skipString(bytes, offset);
    else if (byte !== 0x2d && (byte < 0x30 || byte > 0x39)) offset++;
    else {
      const numberStart = offset;
      offset = skipValue(bytes, offset, end);
      if (offset - numberStart <= MAX_SAFE_CHARACTERS || !isRoundedByDouble(decodeText(bytes, numberStart, offset)))
        continue;
      out.writeBytes(bytes, copiedOffset, numberStart);
      out.writeByte(QUOTE);
      out.writeBytes(bytes, numberStart, offset);
      out.writeByte(QUOTE);
      copiedOffset = offset;
    }
  }
  out.writeBytes(bytes, copiedOffset, end);
};
