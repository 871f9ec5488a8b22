import { type RefObject, useEffect, useRef } from 'react';

/** A message's index, the end, or nothing once the reader has scrolled away. */
export type Anchor = number | 'end' | undefined;

/** Where the list has a message's row. The height is a guess until the row has been drawn and measured. */
export interface RowBox {
  readonly top: number;
  readonly height: number;
}

const NEAR_END_PX = 24;
/** The room above a message that is held in view. */
export const MARGIN_PX = 48;
/** What grows when it is clicked, and must then stay where it is. */
const GROWING = '.fold, .fold-line, .picture, .show-all';

/**
 * Holds a place in view while the messages around it load, grow and stream in, until the reader scrolls.
 * Scrolling to the end takes hold of that again. `focus` finds the very words to show within a tall message.
 */
export function useAnchor(
  scroller: RefObject<HTMLElement | null>,
  boxOf: (index: number) => RowBox,
  focus: RefObject<Range | undefined>,
): { holdAt: (anchor: Anchor) => void; settle: () => void; isAtEnd: () => boolean } {
  const anchor = useRef<Anchor>('end');
  const latestBoxOf = useRef(boxOf);
  latestBoxOf.current = boxOf;

  function settle(): void {
    const [element, place] = [scroller.current, anchor.current];
    if (!element || place === undefined) return;
    if (place === 'end') return void (element.scrollTop = element.scrollHeight);
    const words = focus.current?.getBoundingClientRect();
    const { top, height } = latestBoxOf.current(place);
    const wordsTop = words?.height
      ? words.top - element.getBoundingClientRect().top + element.scrollTop
      : top;
    // Beyond the height that it knows, the list would drop the row as out of view. Measuring it settles again.
    const middle = Math.min(wordsTop, top + height);
    element.scrollTop = Math.max(top - MARGIN_PX, middle - element.clientHeight / 2);
  }

  useEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => {
      // Where everything fits, the reader cannot scroll to the end to take hold of it.
      if (element.scrollHeight <= element.clientHeight) anchor.current ??= 'end';
      settle();
    });
    for (const box of [element, ...element.children]) observer.observe(box);
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    const letGo = (isUpward: boolean) => {
      if (anchor.current !== 'end' || (isUpward && element.scrollTop > 0)) anchor.current = undefined;
    };
    element.addEventListener('wheel', ({ deltaY }) => letGo(deltaY < 0), options);
    element.addEventListener('touchmove', () => letGo(true), options);
    element.addEventListener('pointerdown', ({ target }) => letGo(target === element), options);
    element.addEventListener(
      'click',
      ({ target }) => {
        if (target instanceof Element && target.closest(GROWING)) anchor.current = undefined;
      },
      options,
    );
    element.addEventListener(
      'keydown',
      ({ key, target }) => {
        letGo(['ArrowUp', 'PageUp', 'Home'].includes(key));
        if (target !== element || (key !== 'Home' && key !== 'End')) return;
        anchor.current = key === 'End' ? 'end' : 0;
        settle();
      },
      options,
    );
    let lastTop = 0;
    element.addEventListener(
      'scroll',
      () => {
        const { scrollTop, scrollHeight, clientHeight } = element;
        if (scrollTop > lastTop && scrollHeight - scrollTop - clientHeight < NEAR_END_PX)
          anchor.current ??= 'end';
        lastTop = scrollTop;
      },
      options,
    );
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);

  return {
    settle,
    isAtEnd: () => anchor.current === 'end',
    holdAt(place) {
      anchor.current = place;
      settle();
    },
  };
}
