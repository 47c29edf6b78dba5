import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';
import { buildVocabularyRestriction } from './build/lint/vocabulary.js';

const tests = ['**/*.test.{ts,tsx}', '**/*.spec.ts', '**/*.fixture.ts'];

const storeKinds = readdirSync(new URL('shared/connectors', import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

/** `file` is also a common key for a path: in `'file' in source`, `{ file: 'file' }` and `{ file: ['file', text] }`. */
const fileKeyUses = [
  "BinaryExpression[operator='in'] > .left",
  "Property[key.name='file'] > .value",
  "Property[key.name='file'] > ArrayExpression > :first-child",
];
/** The key `file` of a job's `from` or `to` identifies the store. */
const specKeyTest =
  "BinaryExpression[operator='in']:matches([right.name=/^(from|to|spec)$/], [right.property.name=/^(from|to)$/]) > .left";

const storeNameRestriction = {
  selector: [
    `Literal[value=/^(${storeKinds.join('|')})$/]:not([value='file']:matches(${fileKeyUses.join(', ')}))`,
    `Literal[value='file']:matches(${specKeyTest})`,
  ].join(', '),
  message: "Do not name a store outside its directories. Add data or a function to the store's ConnectorDefinition.",
};

const unawaitedPropertyRestriction = {
  selector: "ExpressionStatement > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
  message: 'fc.assert returns a promise. Without await, the test ends before the property is checked.',
};

/** A later `no-restricted-syntax` entry replaces an earlier one, so each entry repeats the common restrictions. */
const restrictSyntax = ({ allowedWords, restrictions = [] } = {}) => ({
  'no-restricted-syntax': [
    'error',
    buildVocabularyRestriction(allowedWords),
    unawaitedPropertyRestriction,
    ...restrictions,
  ],
});

export default defineConfig(
  { ignores: ['dist', 'release', 'test-results', 'playwright-report'] },
  js.configs.recommended,
  ts.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      ...restrictSyntax(),
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^\\.\\./\\.\\./', message: 'Use a subpath import, such as #shared/model/job.ts.' }] },
      ],
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/no-unused-vars': [
        'error',
        { argsIgnorePattern: '^_', ignoreRestSiblings: true, ignoreUsingDeclarations: true },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['renderer/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  {
    files: ['{shared,electron}/**/*.ts'],
    // Storage handler scripts and cluster runs are specific to Hive and to each handler.
    ignores: [
      ...tests,
      '*/connectors/*/**',
      'electron/storage-handlers/**',
      'electron/engine/executors/cluster/**',
      'electron/service/script-service.ts',
    ],
    rules: restrictSyntax({ restrictions: [storeNameRestriction] }),
  },
  {
    files: ['electron/**/*.ts'],
    ignores: tests,
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          name: 'node:stream/consumers',
          importNames: ['arrayBuffer', 'blob', 'buffer', 'bytes'],
          message: 'It detaches an ArrayBuffer, after which V8 slows down every typed array access in the process.',
        },
      ],
    },
  },
  // In the renderer, "layout" is the technical term.
  { files: ['renderer/**/*.{ts,tsx}'], rules: restrictSyntax({ allowedWords: ['layout'] }) },
  {
    files: ['renderer/**/*.{ts,tsx}'],
    ignores: [...tests, 'renderer/features/import/**'],
    rules: restrictSyntax({ allowedWords: ['layout'], restrictions: [storeNameRestriction] }),
  },
  // Tests and configuration files have no type annotations, so the type-aware rules are disabled for them.
  {
    files: [...tests, '*.{js,cjs,ts}', '**/*.{js,cjs,mjs}'],
    extends: [ts.configs.disableTypeChecked],
    rules: { 'no-undef': 'off' },
  },
);
