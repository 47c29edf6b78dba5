import type { catalog } from './catalog.ts';

export type Language = 'en' | 'zh-CN';

export type MessageCode = keyof typeof catalog;

export type MessageParams = Record<string, string | number>;

/** A user-facing message. It remains a code and parameters until the GUI or the CLI translates it. */
export interface Message {
  code: MessageCode;
  params?: MessageParams;
}
