import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { STORE_KINDS } from '#shared/connectors/registry.ts';
import { catalog } from '#shared/i18n/catalog.ts';
import { findControlLabel, findSettingHelp } from '#shared/i18n/control-labels.ts';
import { getSideSection } from '#shared/job/job-schema.ts';
import { buildReverseEdits } from './reverse-job.ts';
import { parseSetting, formatSetting } from './setting-text.ts';
import { listJobSettings, listSideSettings } from './side-settings.ts';

test('any object setting round-trips through its one-line format', async () => {
  const textArbitrary = fc.string({ unit: fc.constantFrom(...'a1 ,，="{'), minLength: 1 });
  await fc.assert(
    fc.property(fc.dictionary(textArbitrary, textArbitrary, { minKeys: 1 }), (setting) => {
      expect(parseSetting(formatSetting(setting), { type: 'object' })).toEqual(setting);
    }),
    { seed: 1 },
  );
});

test.each([
  ['orders', 'copy', 'copy', 'orders'],
  ['beats-*', 'all', 'all', undefined],
  [['a', 'b'], 'logs-${site}-{time|yyyy.MM}', 'logs-${site}-*', undefined],
])('reverses a job from %j to %s', (source, target, expectedSource, expectedTarget) => {
  const [from, to] = buildReverseEdits({
    from: { elasticsearch: 'old', index: source },
    to: { elasticsearch: 'new', index: target },
  });
  expect([from.value, to.value]).toEqual([
    { elasticsearch: 'new', index: expectedSource },
    { elasticsearch: 'old', index: expectedTarget },
  ]);
});

test('every setting has a label and one line of help, in both languages', () => {
  const sideSettings = STORE_KINDS.flatMap((store) =>
    ['from', 'to'].flatMap((side) => {
      const section = Object.fromEntries(
        Object.keys(getSideSection(store, side).schema.properties).map((key) => [key, '']),
      );
      return listSideSettings({ [side]: section }, side, store).map(({ key }) => [key, side, store]);
    }),
  );
  const settings = [...sideSettings, ...['timezone', ...listJobSettings({ unsupported: [] })].map((key) => [key])];
  const isOneLine = ([english, chinese] = []) => english?.length <= 62 && chinese.length <= 32;
  expect(settings.length).toBeGreaterThan(40);
  expect(
    settings.filter((setting) => !findControlLabel(setting[0]) || !isOneLine(catalog[findSettingHelp(...setting)])),
  ).toEqual([]);
});
