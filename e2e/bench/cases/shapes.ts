import type { BenchmarkCase } from '../comparison.ts';
import { createDataset } from '../dataset.ts';
import { escapes, large, logs, nested, wide } from '../shapes.ts';
import { createFromIndexCandidate, createToIndexCandidate, loadSourceIndex } from '../stores/elasticsearch.ts';
import { fileStaging, loadSourceTable } from '../stores/hive.ts';

const getJsonByteLength = (row: object) => Buffer.byteLength(JSON.stringify(row));

/** Sizes each dataset to the byte count of the `logs` table, so that the durations are comparable. */
export const prepareShapesBenchmark: BenchmarkCase = async (rowCount) => {
  const totalBytes = rowCount * getJsonByteLength(logs.createRow(rowCount));
  const shapesByLabel = {
    logs,
    '300 columns': wide,
    'arrays and structs': nested,
    '50 KB documents': large,
    'text full of escapes': escapes,
  };
  const datasets = Object.entries(shapesByLabel)
    .map(([label, shape]) => ({
      label,
      dataset: createDataset(shape, totalBytes / getJsonByteLength(shape.createRow(rowCount))),
    }))
    .concat({ label: 'a small table', dataset: createDataset(logs, Math.min(rowCount, 1000)) });
  for (const { dataset } of datasets) {
    await loadSourceTable(dataset);
    await loadSourceIndex(dataset);
  }
  const sizeLabel = `${Math.round(totalBytes / 1e6)} MB of each`;
  return [
    {
      title: `Shapes, Hive to Elasticsearch, ${sizeLabel}`,
      subjects: datasets.map(({ label, dataset }) => createToIndexCandidate(label, dataset)),
      baselines: [],
    },
    {
      title: `Shapes, Elasticsearch to Hive, ${sizeLabel}`,
      subjects: datasets.map(({ label, dataset }) => createFromIndexCandidate(label, dataset, fileStaging)),
      baselines: [],
    },
  ];
};
