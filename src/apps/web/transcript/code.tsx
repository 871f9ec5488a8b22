import './code.css';
import { Check, Copy } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { IconButton } from '../components/button.tsx';
import { Store } from '../components/store.ts';
import { attempt } from '../components/toast.tsx';
import { Clipped } from './clipped.tsx';

const HIGHLIGHTED_LENGTH = 20_000;
const COPIED_MS = 1500;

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

export function CopyButton({ text, label = 'Copy' }: { readonly text: string; readonly label?: string }) {
  const [isCopied, setIsCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setIsCopied(true);
    setTimeout(() => setIsCopied(false), COPIED_MS);
  }
  return (
    <IconButton
      icon={isCopied ? Check : Copy}
      label={isCopied ? 'Copied' : label}
      onClick={() => attempt(copy)}
    />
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

type LineKind = 'file' | 'hunk' | 'added' | 'removed' | 'same';

/** A removed SQL comment also starts with `---`, so a file header is told by its `+++` partner. */
function kindOf(line: string, at: number, lines: readonly string[]): LineKind {
  const isHeader = (first: number) =>
    lines[first]?.startsWith('--- ') && lines[first + 1]?.startsWith('+++ ');
  if (isHeader(at) || isHeader(at - 1) || /^(?:diff |index |Index: |={9})/.test(line)) return 'file';
  return ({ '@': 'hunk', '+': 'added', '-': 'removed' } as const)[line.charAt(0)] ?? 'same';
}

export function DiffSize({ diff }: { readonly diff: string }) {
  const kinds = useMemo(() => diff.split('\n').map(kindOf), [diff]);
  const count = (kind: LineKind) => kinds.filter((other) => other === kind).length;
  return (
    <span className="diff-size">
      <ins>+{count('added')}</ins> <del>−{count('removed')}</del>
    </span>
  );
}

/** One file's two header lines say the same thing twice. */
const withOneName = (diff: string) => diff.replace(/^--- (?:a\/)?(.+)\n\+\+\+ (?:b\/)?\1$/gm, 'Index: $1');

/** Of a unified diff. */
export function Diff({ diff }: { readonly diff: string }) {
  return (
    <div className="code diff">
      <Clipped text={withOneName(diff.trimEnd())}>
        {(shown) => (
          <pre>
            {shown.split('\n').map((line, at, lines) => (
              <span key={at} data-line={kindOf(line, at, lines)}>
                {line.replace(/^Index: /, '')}
                {'\n'}
              </span>
            ))}
          </pre>
        )}
      </Clipped>
    </div>
  );
}
