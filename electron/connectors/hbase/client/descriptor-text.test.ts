import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { addAttributesFromText } from './descriptor-text.ts';

const descriptor = { attributes: {}, families: ['f', 'f2', 'unlisted'].map((name) => ({ name, versions: 1 })) };

test('parses attributes from descriptor text regardless of the CONFIGURATION value', async () => {
  const property = fc.asyncProperty(fc.string(), async (configurationValue) => {
    const text = `Column family x does not exist in region t,,1.a. in table 't', {TABLE_ATTRIBUTES => {coprocessor$1 => '|a.B|1|k=v,l=w', METADATA => {'hbase.store.x' => 'y'}}}, {NAME => 'f2', VERSIONS => '1', CONFIGURATION => {'note' => '${configurationValue}'}}, {NAME => 'f', ENCRYPTION => 'AES', BLOCKSIZE => '65536 B (64KB)'}`;
    const { attributes, families } = addAttributesFromText(descriptor, text);
    expect(attributes).toEqual({ coprocessor$1: '|a.B|1|k=v,l=w', 'hbase.store.x': 'y' });
    expect(families.map((family) => family.attributes)).toEqual([
      { ENCRYPTION: 'AES', BLOCKSIZE: '65536 B (64KB)' },
      { VERSIONS: '1' },
      undefined,
    ]);
  });
  await fc.assert(property, { seed: 1 });
});
