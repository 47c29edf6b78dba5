import * as z from 'zod';
import { defineStoredObject, number, optionalFlag, optionalText, text } from '#shared/formats/stored-object.ts';
import type { SolrDocument } from '../documents.ts';
import type { WriterState } from './prepare-collection.ts';
import type { Swap } from './replacement.ts';

type Baseline = NonNullable<Swap['baseline']>;

const contentMarkerSchema = defineStoredObject<Baseline['content']>({
  documentCount: ['documentCount', number],
  maxVersion: ['maxVersion', text],
});

const baselineSchema = defineStoredObject<Baseline>({
  content: ['content', contentMarkerSchema],
  updateLog: ['updateLog', optionalText],
});

const swapSchema = defineStoredObject<Swap>({
  name: ['name', text],
  oldCollection: ['old', text],
  newCollection: ['fresh', text],
  baseline: ['baseline', baselineSchema.optional()],
});

const inPlaceSchema = defineStoredObject<NonNullable<WriterState['inPlace']>>({
  oldDocumentCount: ['before', number],
  lastOldVersion: ['lastOldVersion', text],
  undoLogPath: ['undoLogPath', optionalText],
});

export const writerStateSchema = defineStoredObject<WriterState>({
  created: ['created', optionalFlag],
  swap: ['swap', swapSchema.optional()],
  inPlace: ['inPlace', inPlaceSchema.optional()],
});

interface BeforeEntry {
  kind: 'before';
  ids: string[];
  documents: SolrDocument[];
  maxVersion: string;
  requestBody: string;
}

interface AfterEntry {
  kind: 'after';
  versions: [id: string, version: string][];
}

/**
 * One line of the undo log. A `before` entry precedes each update request, and an `after` entry follows its response.
 */
export type UndoEntry = BeforeEntry | AfterEntry;

// The arrays have an element for each row, so they are not validated.
const beforeEntrySchema = defineStoredObject<BeforeEntry>({
  kind: ['kind', z.literal('before')],
  ids: ['ids', z.custom<string[]>()],
  documents: ['documents', z.custom<SolrDocument[]>()],
  maxVersion: ['maxVersion', text],
  requestBody: ['requestBody', text],
});

const afterEntrySchema = defineStoredObject<AfterEntry>({
  kind: ['kind', z.literal('after')],
  versions: ['versions', z.custom<[string, string][]>()],
});

export const undoEntrySchema = z.union([beforeEntrySchema, afterEntrySchema]);
