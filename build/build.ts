import { Argument, Command } from 'commander';
import { ALL_BUNDLE_PARTS, buildBundles, type BundlePart } from './bundle.ts';

await new Command('npm run build --')
  .addArgument(new Argument('[part...]', 'default: all parts').choices(ALL_BUNDLE_PARTS))
  .action((parts: BundlePart[]) => buildBundles(parts))
  .parseAsync();
