import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { catalog } from '#shared/i18n/catalog.ts';
import { listJobParameters, parseJob } from '#shared/job/parse-job.ts';
import { createProgram } from './program.ts';
import { Session } from './session.ts';
import { Terminal } from './terminal.ts';

const root = join(import.meta.dirname, '../..');
const readPage = (page) => readFileSync(resolve(root, page), 'utf8');
const docs = readdirSync(join(root, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CHANGELOG.md', ...docs.map((name) => join('docs', name))];

const FENCE = /^```(\w*)\n(.*?)^```$/gms;
const listCodeBlocks = (page, language) =>
  [...readPage(page).matchAll(FENCE)].filter((match) => match[1] === language).map((match) => match[2]);
const readProse = (page) => readPage(page).replace(FENCE, '');
const collectFromPages = (listItems) => pages.flatMap((page) => listItems(page).map((item) => [page, item]));

/** Default values for the required keys that a job fragment omits. */
const DEFAULT_JOB_KEYS = {
  version: '1',
  from: '{ hive: warehouse, table: t }',
  to: '{ elasticsearch: search, index: i }',
};

test.each(collectFromPages((page) => listCodeBlocks(page, 'yaml')))('%s: job %# is valid', (_, fragment) => {
  const missingEntries = Object.entries(DEFAULT_JOB_KEYS).filter(
    ([key]) => !new RegExp(`^${key}:`, 'm').test(fragment),
  );
  const text = fragment + missingEntries.map(([key, value]) => `${key}: ${value}\n`).join('');
  const params = Object.fromEntries(listJobParameters(text).map((name) => [name, '2024-03-01']));
  expect(() => parseJob(text, params)).not.toThrow();
});

describe('commands', () => {
  const session = Object.create(Session.prototype, {
    terminal: { value: new Terminal(false) },
    service: { value: {} },
  });

  /** Parses `line` with the real parser, and with every command's action replaced by a stub. */
  function parseCommandLine(line) {
    const program = createProgram(session);
    const stubActions = (command) =>
      command.commands.length > 0 ? command.commands.forEach(stubActions) : command.action(String);
    stubActions(program);
    const words = line.match(/(?:'[^']*'|"[^"]*"|\S)+/g);
    const endIndex = words.findIndex((word) => /^[>|&#]/.test(word));
    program.parse(words.slice(1, endIndex < 0 ? undefined : endIndex), { from: 'user' });
  }

  const listCommandLines = (page) =>
    listCodeBlocks(page, 'sh').flatMap((block) => block.match(/\bforager [a-z].*/g) ?? []);

  test.each(collectFromPages(listCommandLines))('%s: %s', (_, line) => {
    expect(() => parseCommandLine(line)).not.toThrow();
  });

  test.each(['forager rnu a.yaml', 'forager run a.yaml --dry', 'forager connections add a'])('%s is caught', (line) => {
    expect(() => parseCommandLine(line)).toThrow();
  });

  test('the reference lists every command', () => {
    const reference = readPage('docs/command-line.md');
    const names = createProgram(session).commands.map((command) => command.name());
    expect(names.filter((name) => !new RegExp(`^\\| \`${name}\\b`, 'm').test(reference))).toEqual([]);
  });
});

test.each(pages)('%s: every relative link resolves to a file and a heading', (page) => {
  const toAnchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
  const isValidLink = (link) => {
    const [path, anchor] = link.split('#');
    const file = path ? resolve(root, dirname(page), path) : resolve(root, page);
    const hasHeading = () =>
      readProse(file)
        .match(/^#+ .*/gm)
        .map(toAnchor)
        .includes(anchor);
    return existsSync(file) && (anchor === undefined || hasHeading());
  };
  const links = [...readProse(page).matchAll(/\]\((?!\w+:)([^)]+)\)/g)].map((match) => match[1]);
  expect(links.filter((link) => !isValidLink(link))).toEqual([]);
});

test('troubleshooting.md quotes only messages that are in the catalog', () => {
  const messages = Object.values(catalog).map(([english]) => english.replace(/\{\{\w+\}\}/g, '…'));
  const firstCells = readPage('docs/troubleshooting.md').match(/^\|[^|]+/gm);
  const quotes = firstCells.flatMap((cell) => [...cell.matchAll(/`([^`]+)`/g)].map((match) => match[1]));
  expect(quotes.length).toBeGreaterThan(0);
  expect(quotes.filter((quote) => !messages.some((message) => message.includes(quote)))).toEqual([]);
});

test('the Chinese page has the commands and jobs of the English one', () => {
  for (const language of ['sh', 'yaml'])
    expect(listCodeBlocks('docs/zh-CN/getting-started.md', language)).toEqual(
      listCodeBlocks('docs/first-transfer.md', language),
    );
});
