// Stops the servers of a scope after the owner process exits. The stdin pipe closes on any exit, including SIGKILL.
import { text } from 'node:stream/consumers';
import { closeScope } from './scope.ts';

const [scope] = process.argv.slice(2);
await text(process.stdin);
if (scope) await closeScope(scope);
