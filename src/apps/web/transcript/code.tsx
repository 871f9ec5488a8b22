import './code.css';
import { useEffect, useMemo } from 'react';
import { plain } from '../../../core/base/plain-text.ts';
import { CopyButton } from '../components/copy-button.tsx';
import { Store } from '../components/store.ts';
import { attempt } from '../components/toast.tsx';
import { Clipped } from './clipped.tsx';
import { Coloured, hasEscapes } from './coloured.tsx';

const HIGHLIGHTED_LENGTH = 20_000;
const highlighter = new Store<typeof import('./highlighter.ts') | undefined>(undefined);

function Highlighted({ code, language }: { readonly code: string; readonly language: string }) {
  const loaded = highlighter.use();
  useEffect(() => {
    if (!loaded) attempt(async () => (highlighter.value = await import('./highlighter.ts')));
  }, [loaded]);
  return useMemo(
    () => (loaded && code.length <= HIGHLIGHTED_LENGTH ? loaded.highlight(code, language) : code),
    [loaded, code, language],
  );
}

export function Code({ code, language }: { readonly code: string; readonly language?: string }) {
  return (
    <div className="code">
      <Clipped text={code}>
        {(shown) => (
          <pre data-text>
            {language ? <Highlighted code={shown} language={language} /> : <Coloured text={shown} />}
          </pre>
        )}
      </Clipped>
      <CopyButton text={hasEscapes(code) ? plain(code) : code} />
    </div>
  );
}
