#!/usr/bin/env node
import module from 'node:module';

// The compile cache covers only the modules that load after this call, so the program is imported dynamically.
module.enableCompileCache();
await import('./run-command-line.ts');
