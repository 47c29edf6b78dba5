import * as z from 'zod';
import {
  defineStoredObject,
  defineOpaqueObject,
  optionalFlag,
  optionalText,
  text,
  texts,
} from '#shared/formats/stored-object.ts';
import type { IndexBody, Settings } from '../index-info.ts';
import type { ContentVersions } from './content-version.ts';
import { type WriterState, WRITER_STATE_VERSION, type AffectedIndex } from './writer-state.ts';

const affectedIndexSchema = defineStoredObject<AffectedIndex>({
  name: ['name', text],
  index: ['index', text],
  isCreatedByRun: ['creates', optionalFlag],
  originalSettings: ['restore', defineOpaqueObject<Settings>().optional()],
  aliases: ['aliases', defineOpaqueObject<IndexBody['aliases']>().optional()],
  uuid: ['uuid', optionalText],
  staysHidden: ['staysHidden', optionalFlag],
  definitionDigest: ['definitionDigest', optionalText],
});

export const writerStateSchema = defineStoredObject<WriterState>({
  version: ['version', z.literal(WRITER_STATE_VERSION)],
  runId: ['run', text],
  affectedIndices: ['touched', z.array(affectedIndexSchema)],
  contentVersions: ['contentVersions', defineOpaqueObject<ContentVersions>().optional()],
  writeBlockedIndices: ['writeBlockedIndices', texts.optional()],
});
