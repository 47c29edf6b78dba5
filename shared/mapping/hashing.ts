import type { Transform } from '../model/job.ts';

export type HashTransform = Extract<Transform, { hash: unknown }>;

const isHash = (transform: Transform): transform is HashTransform =>
  typeof transform === 'object' && 'hash' in transform;

export const findHashTransform = (transforms: Transform[] | undefined): HashTransform | undefined =>
  transforms?.find(isHash);

/** Whether `transforms` replace their input with a hash or a constant. */
export const masksInput = (transforms: Transform[] = []): boolean =>
  transforms.some((transform) => isHash(transform) || (typeof transform === 'object' && 'constant' in transform));
