import './code.css';
import { useEffect, useMemo } from 'react';
import { CopyButton } from '../components/copy-button.tsx';
import { Store } from '../components/store.ts';
import { attempt } from '../components/toast.tsx';
import { Clipped } from './clipped.tsx';

const HIGHLIGHTED_LENGTH = 20_000;
const highlighter = new Store<typeof import('./highlighter.ts') | undefined>(undefined);

function Highlighted({ code, language }: { readonly code: string; readonly language?: string }) {
  const loaded = highlighter.use();
  useEffect(() => {
    if (language && !loaded) attempt(async () => (highlighter.value = await import('./highlighter.ts')));
  }, [language, loaded]);
  return useMemo(
    () => (loaded && language && code.length <= HIGHLIGHTED_LENGTH ? loaded.highlight(code, language) : code),
    [loaded, code, language],
  );
}

export function Code({ code, language }: { readonly code: string; readonly language?: string }) {
  return (
    <div className="code">
      <Clipped text={code}>
        {(shown) => (
          <pre>
            <Highlighted code={shown} language={language} />
          </pre>
        )}
      </Clipped>
      <CopyButton text={code} />
    </div>
  );
}
