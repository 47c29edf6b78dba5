import * as z from 'zod';
import type { TableName } from '#shared/connectors/hive/sql.ts';
import {
  defineStoredObject,
  flag,
  number,
  defineOpaqueObject,
  optionalFlag,
  optionalNumber,
  optionalText,
  text,
  texts,
} from '#shared/formats/stored-object.ts';
import { commitResultSchema } from '#electron/persistence/formats/commit-result.ts';
import type { StagingTable } from './staging/transport.ts';
import type { UploadManifest } from './staging/upload-manifest.ts';
import { type ReplaceBaseline, type WriterState, STATE_VERSION, type StagingStats } from './writer-state.ts';

const tableNameSchema = defineStoredObject<TableName>({
  database: ['database', optionalText],
  table: ['table', text],
});

const stagingTableSchema = defineStoredObject<StagingTable>({
  quotedName: ['table', text],
  encoding: ['form', z.enum(['text', 'json'])],
  pendingName: ['nextTable', optionalText],
  directory: ['directory', optionalText],
  isReady: ['ready', optionalFlag],
  isSealed: ['sealed', optionalFlag],
  isPushdown: ['handed', optionalFlag],
});

const streamSchema = defineStoredObject<UploadManifest['streams'][number]>({
  split: ['split', text.nullable()],
  rowCount: ['rows', number],
});

const uploadManifestSchema = defineStoredObject<UploadManifest>({
  attempt: ['attempt', number],
  uploadedRanges: ['landed', z.array(z.tuple([number, number]))],
  streams: ['streams', z.array(streamSchema)],
});

const baselineSchema = defineStoredObject<ReplaceBaseline>({
  signatures: ['signatures', defineOpaqueObject<Record<string, string>>().optional()],
  startTime: ['startTime', optionalNumber],
  fileStartTime: ['fileStartTime', optionalNumber],
});

const mergeStatsSchema = defineStoredObject<NonNullable<StagingStats['merge']>>({
  hasDuplicateKeys: ['repeatsKeys', flag],
  skippedCount: ['skipped', number],
  overwrittenCount: ['overwritten', number],
});

const stagingStatsSchema = defineStoredObject<StagingStats>({
  affectedPartitions: ['touched', z.array(texts)],
  previousRowCount: ['before', optionalNumber],
  previousPartitionRowCounts: ['previousPartitionRowCounts', z.array(number).optional()],
  partitionsToEmpty: ['emptied', z.array(texts).optional()],
  unregisteredPartitions: ['unregistered', z.array(texts).optional()],
  durationMs: ['durationMs', optionalNumber],
  merge: ['merge', mergeStatsSchema.optional()],
});

export const writerStateSchema = defineStoredObject<WriterState>({
  version: ['version', z.literal(STATE_VERSION)],
  runId: ['run', text],
  table: ['table', tableNameSchema],
  createsTable: ['creates', flag],
  ownsFiles: ['ownsFiles', optionalFlag],
  staging: ['staging', text],
  isStagingTemporary: ['isStagingTemporary', optionalFlag],
  fingerprint: ['fingerprint', text],
  stagingTables: ['bins', z.array(stagingTableSchema)],
  manifest: ['ledger', uploadManifestSchema],
  probeTable: ['probeTable', tableNameSchema.optional()],
  baseline: ['baseline', baselineSchema.optional()],
  stagingStats: ['survey', stagingStatsSchema.optional()],
  publishSessionId: ['publishingIn', optionalText],
  isPublishFinished: ['isPublishFinished', optionalFlag],
  overwritesTable: ['overwritesTable', optionalFlag],
  publishTime: ['publishTime', optionalNumber],
  publishServerId: ['publishServerId', optionalText],
  isInputMoved: ['isInputMoved', optionalFlag],
  commitResult: ['committed', commitResultSchema.optional()],
});
