import { defineMessages } from '../define-messages.ts';

export const editorMessages = defineMessages({});
