import { open } from 'node:fs/promises';
import { isGzipPath } from '#shared/connectors/file/formats.ts';
import { CARRIAGE_RETURN, LINE_FEED, type LineEnding, readChunks } from './text-file.ts';

const TAIL_BYTES = 1024 * 1024;

/** Returns the last `TAIL_BYTES` of the content. Only a gzip file is read from its start. */
async function readTail(path: string, signal: AbortSignal): Promise<Buffer> {
  if (isGzipPath(path)) {
    let tail = Buffer.alloc(0);
    for await (const chunk of readChunks(path, signal)) tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
    return tail;
  }
  await using file = await open(path);
  const { size } = await file.stat();
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  await file.read(tail, { position: size - tail.length });
  return tail;
}

/** Uses the last line break, because a spreadsheet writes a bare LF inside the cells of a CRLF file. */
export async function readLineEnding(path: string, signal: AbortSignal): Promise<LineEnding> {
  const tail = await readTail(path, signal);
  const offset = Math.max(tail.lastIndexOf(LINE_FEED), tail.lastIndexOf(CARRIAGE_RETURN));
  const isTerminated = offset === tail.length - 1;
  if (tail[offset] === CARRIAGE_RETURN) return { lineBreak: '\r', isTerminated };
  return { lineBreak: tail[offset - 1] === CARRIAGE_RETURN ? '\r\n' : '\n', isTerminated };
}
