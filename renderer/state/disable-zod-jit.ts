import { config } from 'zod';

// Disables zod's JIT. Its `new Function` probe on the first schema would be reported as a content security policy
// violation.
config({ jitless: true });
