import { autocompletion, closeBrackets } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { sql, SQLDialect } from '@codemirror/lang-sql';
import { yaml } from '@codemirror/lang-yaml';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { Annotation, Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers, placeholder as showPlaceholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useEffect, useEffectEvent, useRef } from 'react';
import { RESERVED_WORDS } from '#shared/sql/reserved-words.ts';

export interface CodeEditorProps {
  label: string;
  language: 'sql' | 'json' | 'yaml' | 'text';
  value: string;
  /** Called with the new text after each edit. If undefined, the editor is read-only. */
  onChange?: (text: string) => void;
  /** Called when the user presses Ctrl+Enter. */
  onSubmit?: () => void;
  /** The completion candidates. `detail` is a short description, such as the type. */
  completions?: readonly { label: string; detail?: string }[];
  placeholder?: string;
  problemLine?: number;
  autoFocus?: boolean;
}

const HIVE_SQL = SQLDialect.define({
  keywords: `${[...RESERVED_WORDS].join(' ')} limit desc asc explode`,
  types: 'string tinyint struct',
  builtin:
    'count sum min max avg coalesce concat concat_ws substr lower upper to_date date_format date_sub date_add from_unixtime unix_timestamp get_json_object',
  backslashEscapes: true,
  doubleQuotedStrings: true,
  identifierQuotes: '`',
});

const HIGHLIGHT_STYLE = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.bool, tags.null], color: 'var(--info)' },
  { tag: tags.propertyName, color: 'var(--accent)' },
  { tag: [tags.string, tags.number], color: 'var(--warning)' },
  { tag: tags.comment, color: 'var(--text-faint)' },
]);

const THEME = EditorView.theme({
  '&': { height: '100%', fontSize: 'var(--size-mono)', userSelect: 'text' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': {
    fontFamily: 'var(--font-mono)',
    fontVariantLigatures: 'none',
    lineHeight: '1.6',
    scrollbarWidth: 'thin',
    scrollbarColor: 'var(--border-strong) transparent',
  },
  '.cm-content': { caretColor: 'var(--text) !important', padding: '6px 0' },
  '.cm-gutters': { background: 'var(--surface)', border: 'none', color: 'var(--text-faint)', paddingLeft: '8px' },
  '.cm-placeholder': { color: 'var(--text-faint)' },
  '.cm-problem': { background: 'var(--danger-soft)' },
  '.cm-tooltip': {
    background: 'var(--surface-raised)',
    border: '1px solid var(--border)',
    borderRadius: 'var(--radius)',
    boxShadow: 'var(--shadow)',
    overflow: 'hidden',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul': { fontFamily: 'var(--font-mono)' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': { background: 'var(--surface-selected)', color: 'var(--text)' },
  '.cm-completionDetail': { color: 'var(--text-faint)', fontStyle: 'normal', marginLeft: '12px' },
});

const LANGUAGES = { sql: () => sql({ dialect: HIVE_SQL, upperCaseKeywords: true }), json, yaml, text: () => [] };

const externalChange = Annotation.define<true>();
const settingsCompartment = new Compartment();

function buildExtensions(
  { label, language, completions, placeholder, problemLine }: Omit<CodeEditorProps, 'value'>,
  isEditable: boolean,
): Extension {
  const getCompletions = (context: { matchBefore: (pattern: RegExp) => { from: number } | null }) => {
    const word = context.matchBefore(/[\p{L}\p{N}_.@]+$/u);
    return word && completions ? { from: word.from, options: completions } : null;
  };
  return [
    LANGUAGES[language](),
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    EditorState.readOnly.of(!isEditable),
    EditorState.languageData.of(() => [{ autocomplete: getCompletions }]),
    placeholder ? showPlaceholder(placeholder) : [],
    completions ? [autocompletion({ icons: false }), closeBrackets(), EditorView.lineWrapping] : [],
    EditorView.decorations.of(({ state: { doc } }) =>
      problemLine && problemLine <= doc.lines
        ? Decoration.set(Decoration.line({ class: 'cm-problem' }).range(doc.line(problemLine).from))
        : Decoration.none,
    ),
  ];
}

export default function CodeEditor(props: CodeEditorProps) {
  const { label, language, value, onChange, onSubmit, completions, placeholder, problemLine, autoFocus } = props;
  const hostRef = useRef<HTMLDivElement>(null);
  const viewRef = useRef<EditorView>(null);
  const handleChange = useEffectEvent((text: string) => onChange?.(text));
  const handleSubmit = useEffectEvent(() => onSubmit?.());
  const isEditable = onChange !== undefined;

  useEffect(() => {
    // In a shadow root, CodeMirror uses adopted style sheets, which the content security policy allows.
    const root = hostRef.current!.shadowRoot ?? hostRef.current!.attachShadow({ mode: 'open', delegatesFocus: true });
    const editor = new EditorView({
      parent: root,
      root,
      extensions: [
        THEME,
        syntaxHighlighting(HIGHLIGHT_STYLE),
        lineNumbers(),
        history(),
        bracketMatching(),
        keymap.of([{ key: 'Mod-Enter', run: () => (handleSubmit(), true) }, ...defaultKeymap, ...historyKeymap]),
        settingsCompartment.of([]),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((transaction) => transaction.annotation(externalChange)))
            handleChange(state.doc.toString());
        }),
      ],
    });
    viewRef.current = editor;
    if (autoFocus) editor.focus();
    return () => editor.destroy();
  }, [autoFocus]);

  useEffect(() => {
    const extensions = buildExtensions({ label, language, completions, placeholder, problemLine }, isEditable);
    viewRef.current!.dispatch({ effects: settingsCompartment.reconfigure(extensions) });
  }, [label, language, completions, placeholder, problemLine, isEditable]);

  useEffect(() => {
    const { doc } = viewRef.current!.state;
    const insert = viewRef.current!.state.toText(value);
    if (doc.eq(insert)) return;
    viewRef.current!.dispatch({
      changes: { from: 0, to: doc.length, insert },
      selection: autoFocus ? { anchor: insert.length } : undefined,
      annotations: [externalChange.of(true), Transaction.addToHistory.of(false)],
    });
  }, [value, autoFocus]);

  // Stops the propagation of handled keys, so that Escape closes the completion list without closing the enclosing
  // dialog.
  return (
    <div
      ref={hostRef}
      className="code-editor"
      tabIndex={0}
      // The shadow root would delegate the focus to the scroller, which is not editable.
      onFocus={() => viewRef.current?.focus()}
      onKeyDown={(event) => event.defaultPrevented && event.stopPropagation()}
    />
  );
}
