Create the table first
CREATE EXTERNAL TABLE es_orders (id STRING) STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler'
TBLPROPERTIES ('es.resource'='orders', 'es.nodes'='search');
INSERT OVERWRITE TABLE es_orders SELECT id FROM orders;
CREATE EXTERNAL TABLE incomplete (id;
