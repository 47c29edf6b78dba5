version: 1
from:
  elasticsearch: search
  index: filebeat-*
to:
  hive: warehouse
  table: shop.access_logs
  mode: replace
