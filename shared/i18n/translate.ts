import { createInstance } from 'i18next';
import { catalog } from './catalog.ts';
import { findMessageCode } from './control-labels.ts';
import { formatControlName, getGuiTemplate } from './gui-wording.ts';
import type { Language, MessageCode, MessageParams } from './message.ts';

export type Translate = (code: MessageCode, params?: MessageParams) => string;

/** Returns `zh-CN` for any Chinese `locale`, and `en` for all others. */
export function getLocaleLanguage(locale: string): Language {
  return locale.toLowerCase().startsWith('zh') ? 'zh-CN' : 'en';
}

/**
 * Creates the translation function for `language`. A numeric `count` parameter of 1 selects `<code>_one` if that
 * message exists. For the `gui`, a message names a control where the command line's names a job key or a flag.
 */
export function createTranslator(language: Language, frontEnd: 'cli' | 'gui' = 'cli'): Translate {
  const languageIndex = language === 'en' ? 0 : 1;
  const translation: Record<string, string> = {};
  /** Adds the template of `code` on first use, so that startup does not rewrite the whole catalog. */
  function loadTemplate(code: string): void {
    const knownCode = Object.hasOwn(translation, code) ? undefined : findMessageCode(code);
    if (knownCode)
      translation[code] = frontEnd === 'gui' ? getGuiTemplate(knownCode, language) : catalog[knownCode][languageIndex];
  }
  const i18n = createInstance();
  void i18n.init({
    lng: language,
    resources: { [language]: { translation } },
    initAsync: false,
    keySeparator: false,
    nsSeparator: false,
    // The result is only rendered as plain text, so it needs no escaping. Parameter values are never interpolated
    // again.
    interpolation: { escapeValue: false, skipOnVariables: true },
    // `{{name, optional}}` is a parameter that stored messages may lack. It is printed in parentheses, or omitted.
    missingInterpolationHandler: (_text, [placeholder, name]: [string, string], params) =>
      name.endsWith(', optional') || name in params ? '' : placeholder,
  });
  i18n.services.formatter!.add('optional', (value: string) => (language === 'en' ? ` (${value})` : `（${value}）`));
  i18n.services.formatter!.add('control', (name: string) => formatControlName(name, language));
  return (code, params = {}) => {
    const count = typeof params.count === 'number' ? params.count : undefined;
    loadTemplate(code);
    if (count !== undefined) loadTemplate(`${code}_one`);
    return i18n.t(code, { replace: params, count });
  };
}
