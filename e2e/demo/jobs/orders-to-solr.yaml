version: 1
from:
  hive: warehouse
  table: shop.orders
to:
  solr: catalog
  collection: orders
  mode: upsert
key: [order_id]
