const TESTS = '\\.(test|spec|fixture)\\.tsx?$';

/** Matches the registry and the other store-independent modules in `shared/connectors`, but no store's directory. */
const REGISTRY = 'shared/connectors/[^/]+$';
const CONNECTOR_API = 'electron/connectors/api/';
/** The message types. They are the only part of `shared/i18n` that the lower layers need. */
const MESSAGE_TYPES = 'shared/i18n/message\\.ts';
/** HiveQL quoting, which job parameters and storage handler scripts also need. */
const HIVEQL_QUOTING = 'shared/connectors/hive/sql\\.ts';

const MODEL = ['shared/(model|values)/', MESSAGE_TYPES];
/** All of `shared`, except the stores' directories. */
const SHARED = ['shared/(?!connectors/)', REGISTRY];

/** The paths that each path may import. Each is an anchored pattern, and `$1` is the importer's first group. */
const ALLOWED_IMPORTS = {
  'shared/(model|values)/': MODEL,
  'shared/(sql|lucene)/': ['shared/$1/', ...MODEL],
  'shared/filter/': ['shared/(filter|mapping)/', REGISTRY, ...MODEL],
  'shared/connectors/([^/]+)/': [
    'shared/connectors/$1/',
    'shared/connectors/(definition|dialect)\\.ts',
    'shared/(sql|lucene)/',
    'shared/i18n/define-messages\\.ts',
    'shared/mapping/names\\.ts',
    ...MODEL,
  ],
  // HBase cells are declared with Hive's type syntax.
  'shared/connectors/hbase/': ['shared/connectors/hive/types\\.ts'],
  'shared/connectors/registry\\.ts': ['shared/connectors/[^/]+/definition\\.ts'],
  [REGISTRY]: [REGISTRY, 'shared/i18n/define-messages\\.ts', ...MODEL],
  'shared/(i18n|formats|mapping)/': ['shared/$1/', REGISTRY, ...MODEL],
  'shared/job/': ['shared/(job|filter|mapping|sql)/', REGISTRY, HIVEQL_QUOTING, ...MODEL],
  'shared/rpc/': SHARED,

  'electron/(?!preload/)': SHARED,
  'electron/preload/': ['shared/rpc/'],
  'electron/(net|persistence|engine|storage-handlers|service|main|preload|worker|cli)/': ['electron/$1/'],
  'electron/connectors/([^/]+)/': ['electron/connectors/$1/', 'shared/connectors/$1/', CONNECTOR_API, 'electron/net/'],
  'electron/connectors/hive/': ['electron/persistence/formats/commit-result\\.ts'],
  'electron/connectors/registry\\.ts': ['electron/connectors/[^/]+/connector\\.ts'],
  'electron/persistence/': [CONNECTOR_API],
  'electron/engine/': [CONNECTOR_API, 'electron/(net|persistence|storage-handlers)/'],
  'electron/engine/executors/cluster/': [HIVEQL_QUOTING],
  'electron/storage-handlers/': [CONNECTOR_API, 'shared/connectors/'],
  'electron/service/': [CONNECTOR_API, 'electron/(net|persistence|engine|storage-handlers)/', HIVEQL_QUOTING],
  'electron/(main|worker|cli)/': ['electron/connectors/registry\\.ts', 'electron/(net|persistence|engine)/'],
  'electron/(main|cli)/': ['electron/(storage-handlers|service)/'],
  'electron/main/': ['electron/worker/'],
  'electron/cli/': ['package\\.json'],

  'renderer/': SHARED,
  'renderer/(ui|state)/': ['renderer/$1/'],
  'renderer/features/([^/]+)/': ['renderer/features/$1/', 'renderer/(state|ui)/'],
  'renderer/app/': ['renderer/'],

  [`(shared|electron|renderer)/.*${TESTS}`]: ['shared/', '$1/'],
};

const ELECTRON_PACKAGE = '(^|/)node_modules/electron/|^electron$';

module.exports = {
  // An import that no rule allows is an error.
  allowedSeverity: 'error',
  allowed: [
    ...Object.entries(ALLOWED_IMPORTS).map(([importer, imports]) => ({
      from: { path: `^${importer}` },
      to: { path: imports.map((path) => `^${path}`) },
    })),
    { from: {}, to: { path: '(^|/)node_modules/', pathNot: ELECTRON_PACKAGE } },
    { from: { path: ['^electron/', TESTS] }, to: { dependencyTypes: ['core'] } },
    { from: { path: '^electron/(main|preload)/' }, to: { path: ELECTRON_PACKAGE } },
  ],
  forbidden: [
    {
      name: 'no-runtime-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    { name: 'no-test-code-in-source', severity: 'error', from: { pathNot: TESTS }, to: { path: TESTS } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
