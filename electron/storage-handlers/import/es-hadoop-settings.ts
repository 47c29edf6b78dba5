import { type KnownSettings, prefixNames } from './handler-table.ts';

const READ_SETTINGS =
  'resource.read query output.json read.metadata read.metadata.field read.field.include read.field.exclude read.source.filter scroll.limit';
export const UNSUPPORTED_WRITE_SETTINGS = prefixNames(
  'es.',
  `update.script update.script.inline update.script.stored update.script.file update.script.params update.script.params.json
  update.script.upsert update.script.lang mapping.parent mapping.ttl mapping.timestamp`,
);
const WRITE_SETTINGS = `resource.write input.json write.operation mapping.id mapping.routing mapping.version mapping.version.type mapping.join
  mapping.include mapping.exclude ingest.pipeline`;

/** Every setting in ES-Hadoop's `ConfigurationOptions` and `HiveConstants`. */
const REASONS: KnownSettings['reasons'] = {
  // These name Java classes that change the ids, index names or values.
  'script.blocks': prefixNames('es.', 'ser.* mapping.*.class internal.*'),
  'script.other-direction': [
    ...prefixNames('es.', `resource mapping.names ${READ_SETTINGS} ${WRITE_SETTINGS}`),
    ...UNSUPPORTED_WRITE_SETTINGS,
  ],
  'script.address-given': prefixNames('es.', 'nodes host port nodes.path.prefix net.ssl'),
  'script.only-given-address': prefixNames(
    'es.nodes.',
    'discovery data.only client.only ingest.only wan.only resolve.hostname',
  ),
  'script.self-tuning': prefixNames(
    'es.',
    `http.timeout http.retries scroll.size scroll.keepalive input.max.docs.per.partition input.use.sliced.partitions read.shard.preference
    batch.size.bytes batch.size.entries batch.write.refresh batch.flush.manual batch.write.retry.count batch.write.retry.wait batch.write.retry.policy
    batch.write.retry.limit action.heart.beat.lead update.retry.on.conflict net.transport.pooling.*`,
  ),
  'script.exact-anyway': prefixNames(
    'es.',
    `index.auto.create index.read.missing.as.empty index.read.allow.red.status mapping.date.rich read.field.empty.as.null
    field.read.empty.as.null read.field.validate.presence field.read.validate.presence read.field.as.array.include read.field.as.array.exclude
    read.unmapped.fields.ignore read.metadata.version mapping.constant.auto.quote`,
  ),
  'script.rejects-instead': prefixNames('es.', 'write.rest.error.* read.data.error.* write.data.error.*'),
  'script.login': prefixNames(
    'es.',
    'net.http.auth.user net.http.auth.pass net.http.header.* net.ssl.* net.proxy.* net.spnego.* security.* keystore.location',
  ),
};

export const ES_HADOOP_SETTINGS: KnownSettings = { reasons: REASONS, exclusivePrefix: 'es.' };
