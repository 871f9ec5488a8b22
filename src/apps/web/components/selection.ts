import type { KeyboardEvent } from 'react';

const PAGE = 10;
const STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE };

/** Where a key moves the selection of a list that a text field controls. Undefined for any other key. */
export function movedSelection(event: KeyboardEvent, index: number, length: number): number | undefined {
  const step = STEPS[event.key];
  if (step === undefined || event.nativeEvent.isComposing) return undefined;
  event.preventDefault();
  return Math.max(0, Math.min(length - 1, index + step));
}
