import * as z from 'zod';

export const THEMES = ['system', 'light', 'dark'] as const;

/** Each language has its native name, so that users can find it regardless of the current UI language. */
export const LANGUAGE_NAMES = [
  ['en', 'English'],
  ['zh-CN', '简体中文'],
] as const;

export const preferencesSchema = z.object({
  theme: z.enum(THEMES),
  language: z.enum(LANGUAGE_NAMES.map(([code]) => code)),
});

export type Preferences = z.infer<typeof preferencesSchema>;
