import { formatHiveTimestamp, loadTable } from '../support/hive-load.ts';
import { queryHive } from '../support/hive.ts';
import { createSeededRandom } from './seeded-random.ts';

const ORDER_COUNT = 20_000;

const COLUMNS = {
  order_id: 'BIGINT',
  ordered_at: 'TIMESTAMP',
  deliver_by: 'DATE',
  customer_id: 'INT',
  status: 'STRING',
  total: 'DECIMAL(12,2)',
  is_gift: 'BOOLEAN',
  address: 'STRUCT<city:STRING,country:STRING,postcode:STRING>',
  items: 'ARRAY<STRUCT<sku:STRING,name:STRING,quantity:INT,price:DECIMAL(10,2)>>',
  tags: 'ARRAY<STRING>',
  attributes: 'MAP<STRING,STRING>',
  note: 'STRING',
};

const ADDRESSES = [
  { city: '上海', country: 'CN', postcode: '200040' },
  { city: '深圳', country: 'CN', postcode: '518000' },
  { city: 'München', country: 'DE', postcode: '80331' },
  { city: 'São Paulo', country: 'BR', postcode: '01310-100' },
  { city: 'Boston', country: 'US', postcode: '02108' },
  { city: 'Leeds', country: 'GB', postcode: 'LS1 4AP' },
];

const PRODUCTS = [
  { sku: 'TEA-0142', name: '龙井 green tea, 250 g', cents: 2890 },
  { sku: 'KIT-2210', name: 'Cast-iron skillet, 26 cm', cents: 4450 },
  { sku: 'OUT-0871', name: 'Trail backpack, 28 l', cents: 8999 },
  { sku: 'ELE-5503', name: 'Mechanical keyboard', cents: 12_900 },
  { sku: 'BOK-0019', name: 'Field guide to wild mushrooms', cents: 1875 },
  { sku: 'HOM-3304', name: 'Linen table cloth', cents: 3620 },
];

const NOTES = [
  'Please leave the parcel with the neighbour on the second floor if nobody answers.',
  '请在工作日下午六点以后送货,到楼下请先打电话。',
  'This is a birthday present 🎁, so please keep the invoice out of the box.',
  'The bell marked "Office" is broken.\nKnock at the side door instead.',
];

/**
 * Creates `shop.orders` with values that transfers often corrupt: ids above 2^53, decimals, nested types and non-Latin
 * text.
 */
export async function loadOrders(hive: { url: string }): Promise<void> {
  await queryHive(hive, 'CREATE DATABASE IF NOT EXISTS shop');
  await loadTable(hive, 'shop.orders', COLUMNS, generateOrders());
}

function* generateOrders(): Iterable<object> {
  const { nextInt, pickElement } = createSeededRandom(1);
  const formatCents = (cents: number) => (cents / 100).toFixed(2);
  const addSeconds = (epochMs: number, seconds: number) => new Date(epochMs + seconds * 1000);
  for (let index = 0; index < ORDER_COUNT; index++) {
    const orderedAt = addSeconds(Date.UTC(2026, 2, 1), index * 130 + nextInt(130));
    const lineItems = Array.from({ length: 1 + nextInt(3) }, () => ({
      ...pickElement(PRODUCTS),
      quantity: 1 + nextInt(3),
    }));
    yield {
      order_id: JSON.rawJSON(String(7_301_000_000_000_000_001n + BigInt(index))),
      ordered_at: formatHiveTimestamp(orderedAt),
      deliver_by: formatHiveTimestamp(addSeconds(orderedAt.getTime(), (2 + nextInt(5)) * 86_400)).slice(0, 10),
      customer_id: 10_000 + nextInt(4000),
      status: pickElement(['delivered', 'delivered', 'delivered', 'shipped', 'paid', 'returned']),
      total: formatCents(lineItems.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0)),
      is_gift: nextInt(8) === 0,
      address: pickElement(ADDRESSES),
      items: lineItems.map(({ cents, ...item }) => ({ ...item, price: formatCents(cents) })),
      tags: [pickElement(['new-customer', 'returning']), ...(nextInt(3) === 0 ? ['spring-sale'] : [])],
      attributes: {
        channel: pickElement(['web', 'app', 'store']),
        payment: pickElement(['card', 'wallet', 'invoice']),
      },
      note: nextInt(3) === 0 ? null : pickElement(NOTES),
    };
  }
}
