import { existsSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { DEFAULT_EXTENSION } from '#shared/connectors/local-paths.ts';
import { createUniqueName } from '#shared/mapping/names.ts';
import { createPrivateDirectory } from '../persistence/versioned-file.ts';

const ROW_COUNT = 500;
const FILE_STEM = 'sample-orders';
const HEADER = 'order_id,placed_at,customer,city,postal_code,status,quantity,total,is_gift,payment_id,note';
const FIRST_ORDER_TIME = Date.UTC(2026, 0, 5, 8);

// The list lengths are pairwise coprime, so that the columns do not repeat together.
const CUSTOMERS = ['Ada Novak', '李雷', 'José Ortega', 'Zoë Martin', '韩梅梅', 'Omar Haddad', 'Mia Berg'];
const CITIES = ['Boston,02108', '上海,200001', 'Dresden,01067', 'São Paulo,01310', '深圳,518000'];
const STATUSES = 'PAID SHIPPED PAID PAID FAILED SHIPPED PAID REFUNDED PAID SHIPPED PAID'.split(' ');
const NOTES = ['', '"Ring twice, then wait"', '', '请放在前台'];

/** Returns one CSV record of fictional data. Its leading zeros, 18-digit id and decimal are easy to convert wrongly. */
function formatOrder(index: number): string {
  const pickValue = (values: string[]) => values[index % values.length];
  const quantity = 1 + ((index * index) % 6);
  const totalCents = quantity * (495 + ((index * 7919) % 12_000));
  return [
    `O${100_001 + index}`,
    new Date(FIRST_ORDER_TIME + index * 4_973_000).toISOString().slice(0, 19).replace('T', ' '),
    pickValue(CUSTOMERS),
    pickValue(CITIES),
    pickValue(STATUSES),
    quantity,
    (totalCents / 100).toFixed(2),
    index % 9 === 2,
    620_104_202_601_050_001n + BigInt(index) * 104_729n,
    pickValue(NOTES),
  ].join(',');
}

/** Writes the sample CSV to `directory` unless it exists. Returns its path, and an unused path for the target. */
export async function createSampleFile(directory: string): Promise<{ sourcePath: string; targetPath: string }> {
  const sourcePath = join(directory, `${FILE_STEM}.csv`);
  await createPrivateDirectory(directory);
  if (!existsSync(sourcePath)) {
    const records = Array.from({ length: ROW_COUNT }, (_, index) => formatOrder(index));
    await writeFileAtomic(sourcePath, `\uFEFF${[HEADER, ...records].join('\n')}\n`);
  }
  const toTargetPath = (stem: string) => join(directory, `${stem}.${DEFAULT_EXTENSION}`);
  const targetStem = createUniqueName(FILE_STEM, (stem) => existsSync(toTargetPath(stem)), '-');
  return { sourcePath, targetPath: toTargetPath(targetStem) };
}
