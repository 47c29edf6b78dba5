import { ByteWriter, decodeText } from '#shared/values/bytes.ts';
import type { Archive, XmlHandler } from './archive.ts';
import { MAX_PART_BYTES, MEGABYTE } from './limits.ts';
import { unescapeText } from './text-escapes.ts';

/** Concatenates the runs of a string. Phonetic guides (`rPh`) are not part of the text. */
export class TextCollector implements XmlHandler {
  #text = '';
  /** The content of the open `t` element, or undefined outside one. */
  #run: string | undefined;
  #isPhonetic = false;

  onOpen(name: string): void {
    if (name === 'rPh') this.#isPhonetic = true;
    else if (name === 't' && !this.#isPhonetic) this.#run = '';
  }

  onText(text: string): void {
    if (this.#run === undefined) return;
    this.#run += text;
    if (this.#text.length + this.#run.length > MEGABYTE) throw new Error(`a cell has over ${MEGABYTE} characters`);
  }

  onClose(name: string): void {
    if (name === 'rPh') this.#isPhonetic = false;
    if (name !== 't' || this.#run === undefined) return;
    this.#text += unescapeText(this.#run);
    this.#run = undefined;
  }

  /** Returns the collected text, and resets it. */
  takeText(): string {
    const text = this.#text;
    this.#text = '';
    return text;
  }
}

/** Returns the shared string at `index`, or undefined if there is none. */
export type SharedStrings = (index: number) => string | undefined;

/** Stores the strings as UTF-8 in one buffer, which needs a fraction of the memory of an array of strings. */
export async function readSharedStrings(archive: Archive, part: string | undefined): Promise<SharedStrings> {
  const out = new ByteWriter();
  const offsets = [0];
  /** UTF-8 cannot represent a string with an unpaired surrogate. */
  const illFormedStrings = new Map<number, string>();
  const collector = new TextCollector();
  const handler: XmlHandler = {
    onOpen: (name) => collector.onOpen(name),
    onText: (text) => collector.onText(text),
    onClose(name) {
      if (name !== 'si') return collector.onClose(name);
      const text = collector.takeText();
      if (text.isWellFormed()) out.writeText(text);
      else illFormedStrings.set(offsets.length - 1, text);
      offsets.push(out.length);
    },
  };
  if (part) await archive.parsePart(part, handler, MAX_PART_BYTES.sharedStrings);
  return (index) => {
    const [start, end] = [offsets[index], offsets[index + 1]];
    if (start === undefined || end === undefined) return undefined;
    return start < end ? decodeText(out.buffer, start, end) : (illFormedStrings.get(index) ?? '');
  };
}
