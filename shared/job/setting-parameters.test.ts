import { expect, test } from 'vitest';
import { substituteParameters } from './parameters.ts';
import { chooseSettingEncoder } from './setting-parameters.ts';

const substituteInUrl = (url, value) =>
  substituteParameters(url, () => value, chooseSettingEncoder(['to', 'elasticsearch'], 'elasticsearch'));

test('a parameter inside a host name cannot turn the rest of the name into a path', () => {
  expect(substituteInUrl('https://search-${x}.example.com', 'eu')).toBe('https://search-eu.example.com');
  expect(substituteInUrl('https://example.com/${x}', 'a/b')).toBe('https://example.com/a/b');
  expect(() => substituteInUrl('https://search-${x}.example.com', 'eu/')).toThrow();
  expect(() => substituteInUrl('https://search-${x}.example.com', 'eu,us')).toThrow();
});
