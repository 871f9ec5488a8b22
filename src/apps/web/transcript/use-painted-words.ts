import { type RefObject, useEffect } from 'react';
import type { Found } from './find-bar.tsx';

/** What is counted when a text is sought, and what a match cannot run out of. */
const BLOCK = '[data-text], td, th';

/** The text nodes of each block, in the order of the page. */
function* blocksOf(part: Element): Generator<Node[]> {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  let [nodes, block]: [Node[], Element?] = [[]];
  for (let node; (node = walker.nextNode());) {
    const own = node.parentElement?.closest(`${BLOCK}, .show-all`);
    if (!own?.matches(BLOCK)) continue;
    if (own !== block) {
      yield nodes;
      [nodes, block] = [[], own];
    }
    nodes.push(node);
  }
  yield nodes;
}

/** A match may span nodes, as across bold text, colours or highlighted code. */
function* rangesOf(part: Element, pattern: RegExp): Generator<Range> {
  for (const nodes of blocksOf(part)) {
    const texts = nodes.map(({ nodeValue }) => nodeValue ?? '');
    let [at, start] = [0, 0];
    const pointAt = (offset: number, isEnd: boolean) => {
      while (offset - Number(isEnd) >= start + texts[at]!.length) start += texts[at++]!.length;
      return [nodes[at]!, offset - start] as const;
    };
    for (const match of texts.join('').matchAll(new RegExp(pattern, 'gi'))) {
      const range = new Range();
      range.setStart(...pointAt(match.index, false));
      range.setEnd(...pointAt(match.index + match[0].length, true));
      yield range;
    }
  }
}

/** Returns the function that takes the paint off. Other transcripts in the window share the highlight. */
function paint(name: string, ranges: readonly Range[], priority = 0): () => void {
  const highlight = CSS.highlights.get(name) ?? Object.assign(new Highlight(), { priority });
  CSS.highlights.set(name, highlight);
  for (const range of ranges) highlight.add(range);
  return () => ranges.forEach((range) => highlight.delete(range));
}

/** Paints the words without touching the document. `onCurrent` gets the match that was gone to. */
export function usePaintedWords(
  scroller: RefObject<HTMLElement | null>,
  found: Found | undefined,
  onCurrent: (range: Range | undefined) => void,
): void {
  useEffect(() => {
    const root = scroller.current;
    if (!root || !found?.pattern) return onCurrent(undefined);
    const { pattern, nth = 0 } = found;
    let erasers: (() => void)[] = [];
    const erase = () => erasers.forEach((one) => one());
    const repaint = () => {
      erase();
      const parts = [...root.querySelectorAll('.part')];
      const ranges = parts.map((part) => [...rangesOf(part, pattern)]);
      const own = ranges[parts.findIndex((part) => part.matches('[data-is-sought=true]'))];
      const current = own?.[nth] ?? own?.at(-1);
      erasers = [paint('found', ranges.flat()), paint('found-current', current ? [current] : [], 1)];
      onCurrent(current);
    };
    const observer = new MutationObserver(repaint);
    observer.observe(root, { childList: true, characterData: true, subtree: true });
    repaint();
    return () => {
      observer.disconnect();
      erase();
    };
  }, [found]);
}
