import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { crc32, createInflateRaw } from 'node:zlib';
import { Parser } from 'saxen';
import yauzl from 'yauzl';
import { ForagerError } from '#shared/model/errors.ts';
import { MAX_PART_BYTES, MEGABYTE } from './limits.ts';

/** Worksheets compress 5 to 30 times, and zip bombs about 1,000 times. A small part may have any ratio. */
const MAX_COMPRESSION_RATIO = 200;
const MIN_RATIO_CHECK_BYTES = 16 * MEGABYTE;
/** The maximum distance between two start tags. It bounds the parser's buffer. */
const MAX_TOKEN_BYTES = 2 * MEGABYTE;
const INFLATE_CHUNK_BYTES = 96 * 1024;

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Replaces the library's decoder, which truncates a character reference above U+FFFF. */
export const decodeEntities = (text: string): string =>
  text.includes('&')
    ? text.replace(/&(?:#(\d+|x[\da-fA-F]+)|(amp|lt|gt|quot|apos));/g, (_, code?: string, name?: string) =>
        name ? ENTITIES[name]! : String.fromCodePoint(Number(`0${code}`)),
      )
    : text;

export const normalizeLineEnds = (text: string): string => (text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);

export const getLocalName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** Element names have no namespace prefix. Attribute values are not decoded. */
export interface XmlHandler {
  onOpen(name: string, getAttributes: () => Record<string, string | undefined>): void;
  onClose?(name: string): void;
  onText?(text: string): void;
  /**
   * Receives each chunk of XML in place of the parser, and then undefined. It passes what it does not parse itself to
   * `writeToParser`. Returns whether it has parsed an element.
   */
  interceptXml?(chunk: string | undefined, writeToParser: (xml: string) => void): boolean;
}

/** An open XLSX file, which is a ZIP archive of XML parts. Part names are case-insensitive. */
export class Archive {
  readonly #path: string;
  readonly #zipFile: yauzl.ZipFile;
  readonly #entries = new Map<string, yauzl.Entry>();
  readonly #signal: AbortSignal;
  /** Set it to false for a file that Forager wrote, whose repetitive text may compress as well as a zip bomb. */
  checksCompressionRatio = true;

  private constructor(path: string, zipFile: yauzl.ZipFile, signal: AbortSignal) {
    this.#path = path;
    this.#zipFile = zipFile;
    this.#signal = signal;
  }

  static async open(path: string, signal: AbortSignal): Promise<Archive> {
    const zipFile = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, { autoClose: false });
    const archive = new Archive(path, zipFile, signal);
    try {
      if (zipFile.entryCount > 0xffff) throw new Error(`the archive has ${zipFile.entryCount} entries`);
      await new Promise((resolve, reject) => {
        zipFile.on('entry', (entry: yauzl.Entry) => archive.#entries.set(entry.fileName.toLowerCase(), entry));
        zipFile.on('end', resolve).on('error', reject);
      });
      return archive;
    } catch (error) {
      archive.close();
      throw error;
    }
  }

  close(): void {
    this.#zipFile.close();
  }

  /** `streamPart` fails if a part exceeds its entry's declared size, so checking that size is sufficient. */
  #findEntry(part: string, maxBytes: number): yauzl.Entry {
    const entry = this.#entries.get(part.toLowerCase());
    if (!entry) throw new Error(`${part} is missing`);
    const { uncompressedSize: size, compressedSize } = entry;
    const params = { file: this.#path, part, megabytes: Math.ceil(size / MEGABYTE) };
    if (this.checksCompressionRatio && size > Math.max(MIN_RATIO_CHECK_BYTES, compressedSize * MAX_COMPRESSION_RATIO))
      throw new ForagerError('usage', 'xlsx.zipBomb', { ...params, limit: MAX_COMPRESSION_RATIO });
    if (size > maxBytes)
      throw new ForagerError('usage', 'xlsx.partTooLarge', { ...params, limit: maxBytes / MEGABYTE });
    return entry;
  }

  /** The library would inflate in 16 KB chunks, each of which costs a round trip to the thread pool. */
  async #readEntry(entry: yauzl.Entry): Promise<AsyncIterable<Buffer>> {
    const openStream = promisify<yauzl.Entry, yauzl.ZipFileOptions, Readable>(
      this.#zipFile.openReadStream.bind(this.#zipFile),
    );
    // The library fails for an encrypted entry, and for an unknown compression method.
    if (!entry.isCompressed() || entry.isEncrypted()) return openStream(entry, {});
    const inflater = createInflateRaw({ chunkSize: INFLATE_CHUNK_BYTES });
    // `pipeline` destroys `inflater` with the error, so the consumer receives it.
    pipeline(await openStream(entry, { decodeFileData: false }), inflater).catch(() => undefined);
    return inflater;
  }

  /** Passes the XML of `part` to `handler`, and yields after each chunk so that the caller can take its results. */
  async *streamPart(part: string, handler: XmlHandler, maxBytes: number): AsyncGenerator<void> {
    const entry = this.#findEntry(part, maxBytes);
    let bytesSinceTag = 0;
    const throwError = (error: Error) => {
      throw new Error(`${part}: ${error.message}`);
    };
    const parser = new Parser()
      .on('openTag', (name, getAttributes) => {
        bytesSinceTag = 0;
        handler.onOpen(getLocalName(name), getAttributes);
      })
      .on('closeTag', (name) => handler.onClose?.(getLocalName(name)))
      .on('text', (text) => handler.onText?.(decodeEntities(normalizeLineEnds(text))))
      .on('cdata', (text) => handler.onText?.(normalizeLineEnds(text)))
      .on('error', throwError)
      .on('warn', throwError);
    const decoder = new TextDecoder('utf-8', { fatal: true });
    const writeToParser = (xml: string) => void parser.write(xml);
    let checksum = 0;
    let byteCount = 0;
    for await (const chunk of await this.#readEntry(entry)) {
      this.#signal.throwIfAborted();
      if ((byteCount += chunk.length) > entry.uncompressedSize) throw new Error(`${part} exceeds its declared size`);
      if ((bytesSinceTag += chunk.length) > MAX_TOKEN_BYTES)
        throw new Error(`${part} has a value of over ${MAX_TOKEN_BYTES} bytes`);
      checksum = crc32(chunk, checksum);
      const xml = decoder.decode(chunk, { stream: true });
      if (!handler.interceptXml) writeToParser(xml);
      else if (handler.interceptXml(xml, writeToParser)) bytesSinceTag = 0;
      yield;
    }
    if (checksum !== entry.crc32) throw new Error(`${part} fails its checksum`);
    handler.interceptXml?.(undefined, writeToParser);
    parser.end();
    yield;
  }

  async parsePart(part: string, handler: XmlHandler, maxBytes: number = MAX_PART_BYTES.other): Promise<void> {
    const chunks = this.streamPart(part, handler, maxBytes);
    while (!(await chunks.next()).done);
  }
}
