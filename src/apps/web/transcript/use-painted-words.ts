import { type RefObject, useEffect } from 'react';
import type { Found } from './find-bar.tsx';

function* rangesOf(root: Element, pattern: RegExp): Generator<Range> {
  const everywhere = new RegExp(pattern, 'gi');
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    for (const match of (node.nodeValue ?? '').matchAll(everywhere)) {
      const range = new Range();
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      yield range;
    }
  }
}

/** Paints the words without touching the document. `onFirst` gets their first place in the found message. */
export function usePaintedWords(
  scroller: RefObject<HTMLElement | null>,
  found: Found | undefined,
  onFirst: (range: Range | undefined) => void,
): void {
  useEffect(() => {
    const [root, pattern] = [scroller.current, found?.pattern];
    if (!root || !pattern) return onFirst(undefined);
    const highlight = CSS.highlights.get('found') ?? new Highlight();
    CSS.highlights.set('found', highlight);
    let own: Range[] = [];
    const clear = () => own.forEach((range) => highlight.delete(range));
    const paint = () => {
      clear();
      own = [...root.querySelectorAll('.message-body')].flatMap((body) => [...rangesOf(body, pattern)]);
      for (const range of own) highlight.add(range);
      onFirst(own.find(({ startContainer }) => startContainer.parentElement?.closest('[aria-current]')));
    };
    const observer = new MutationObserver(paint);
    observer.observe(root, { childList: true, characterData: true, subtree: true });
    paint();
    return () => {
      observer.disconnect();
      clear();
    };
  }, [found]);
}
