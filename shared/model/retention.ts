import * as z from 'zod';

export const DEFAULT_RETENTION_DAYS = 30;
export const MAX_RETENTION_DAYS = 36_500;

/** The number of days for which a run's rejects and other row data are retained after it ends. */
export const retentionDaysSchema = z.number().int().min(1).max(MAX_RETENTION_DAYS);
