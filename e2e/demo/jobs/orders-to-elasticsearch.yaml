version: 1
from:
  hive: warehouse
  table: shop.orders
to:
  elasticsearch: search
  index: orders
  mode: replace
key: [order_id]
