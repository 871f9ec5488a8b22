import Anser from 'anser';
import { type CSSProperties, memo } from 'react';
import { plain } from '../../../core/base/plain-text.ts';

export const hasEscapes = (text: string): boolean => text.includes('\x1b');

/** Text that was meant for a terminal, in its colours. The style sheet fits them to the theme. */
export const Coloured = memo(({ text }: { readonly text: string }) => {
  if (!hasEscapes(text)) return plain(text);
  return Anser.ansiToJson(text, { remove_empty: true }).map(({ content, fg, bg, decorations }, at) => (
    <span
      key={at}
      className={['ansi', ...decorations, fg && 'inked', bg && 'filled'].filter(Boolean).join(' ')}
      style={{ '--ink': fg && `rgb(${fg})`, '--fill': bg && `rgb(${bg})` } as CSSProperties}
    >
      {plain(content)}
    </span>
  ));
});
