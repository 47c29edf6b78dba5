import { lazy, Suspense } from 'react';
import type { CodeEditorProps } from './code-editor.tsx';
import './code.css';

const CodeEditor = lazy(() => import('./code-editor.tsx'));

/** Loads `CodeEditor` on first render, to exclude it from the startup bundle. */
export function LazyCodeEditor(props: CodeEditorProps) {
  return (
    <Suspense>
      <CodeEditor {...props} />
    </Suspense>
  );
}
