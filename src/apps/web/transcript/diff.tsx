import { useMemo } from 'react';
import { shownDiff } from '../../../core/session/find.ts';
import { Clipped } from './clipped.tsx';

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

/** Of a unified diff. */
export function Diff({ diff }: { readonly diff: string }) {
  return (
    <div className="code diff">
      <Clipped text={shownDiff(diff)}>
        {(shown) => (
          <pre data-text>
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
