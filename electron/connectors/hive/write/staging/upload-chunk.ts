import { ByteWriter, encodeText } from '#shared/values/bytes.ts';
import { NEWLINE } from './delimited-line.ts';
import type { LineEncoding } from './transport.ts';
import { formatChunkTag } from './upload-manifest.ts';

/** The text before a line's tag, stream index and ordinal, and at the end of the line, for each encoding. */
const LINE_DELIMITERS = {
  text: { tag: '', stream: '\t', ordinal: encodeText('\t'), end: encodeText('\n') },
  json: { tag: '{"parcel":"', stream: '","stream":', ordinal: encodeText(',"ordinal":'), end: encodeText('}\n') },
};

/** The lines of one upload. */
export class UploadChunk {
  readonly encoding: LineEncoding;
  readonly out: ByteWriter;
  readonly chunkNumber: number;
  /** The number of lines in the chunk, by stream index. */
  readonly rowCountByStream: Map<number, number>;
  #streamIndex = -1;
  #linePrefix: Uint8Array = new Uint8Array(0);
  #lineStart = 0;

  constructor(
    encoding: LineEncoding,
    chunkNumber: number,
    out: ByteWriter,
    rowCountByStream = new Map<number, number>(),
  ) {
    this.encoding = encoding;
    this.chunkNumber = chunkNumber;
    this.out = out;
    this.rowCountByStream = rowCountByStream;
  }

  /** Writes the line prefix. The caller then writes the cells to `out`, and calls `endLine` or `discardLine`. */
  startLine(streamIndex: number, ordinal: number | undefined): void {
    const { out } = this;
    const delimiters = LINE_DELIMITERS[this.encoding];
    if (streamIndex !== this.#streamIndex) {
      this.#streamIndex = streamIndex;
      this.#linePrefix = encodeText(
        `${delimiters.tag}${formatChunkTag(this.chunkNumber)}${delimiters.stream}${streamIndex}`,
      );
    }
    this.#lineStart = out.length;
    out.writeBytes(this.#linePrefix);
    if (ordinal === undefined) return;
    out.writeBytes(delimiters.ordinal);
    out.writeDigits(ordinal);
  }

  endLine(): void {
    this.out.writeBytes(LINE_DELIMITERS[this.encoding].end);
    this.rowCountByStream.set(this.#streamIndex, (this.rowCountByStream.get(this.#streamIndex) ?? 0) + 1);
  }

  discardLine(): void {
    this.out.length = this.#lineStart;
  }

  /**
   * Returns a copy with a new `chunkNumber` for a retry, because the server may have stored the upload that reported an
   * error.
   */
  copyWithNumber(chunkNumber: number): UploadChunk {
    const copy = new UploadChunk(this.encoding, chunkNumber, new ByteWriter(this.out.length), this.rowCountByStream);
    copy.out.writeBytes(this.out.getBytes());
    const tag = encodeText(formatChunkTag(chunkNumber));
    const lines = copy.out.getBytes();
    for (let offset = 0; offset < lines.length; offset = lines.indexOf(NEWLINE, offset) + 1) {
      lines.set(tag, offset + LINE_DELIMITERS[this.encoding].tag.length);
    }
    return copy;
  }
}
