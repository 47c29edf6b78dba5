version: 1
from:
  hive: warehouse
  table: shop.orders
to:
  hbase: lookup
  table: orders
  family: o
  mode: upsert
key: [order_id]
