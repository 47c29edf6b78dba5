import { defineMessages } from '../define-messages.ts';

export const shellMessages = defineMessages({
  'ui.close': ['Close', '关闭'],
  'ui.cancel': ['Cancel', '取消'],
  'ui.retry': ['Try again', '重试'],
  'ui.details': ['Details', '详细信息'],
  'ui.serverWords': ["The server's own words", '服务器的原始信息'],
  'ui.resize': ['Resize the pane', '调整窗格大小'],
});
