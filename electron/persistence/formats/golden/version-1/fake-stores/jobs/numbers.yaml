version: 1
from:
  hive: jdbc:hive2://fake
  table: s
to:
  elasticsearch: Search
  index: i
key:
  - v
fields:
  - from: id
    type: short
