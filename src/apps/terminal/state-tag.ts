import { STATE_LABELS } from '../../core/session/labels.ts';
import type { Status } from '../../core/session/state.ts';
import type { Paint, Style } from './style.ts';

const PAINTS = {
  waiting: 'warning',
  failed: 'bad',
  running: 'accent',
  interrupted: 'dim',
  finished: 'good',
} as const;

/** Most sessions are finished and closed, so those have no tag. */
export function stateTag({ state, isOpen }: Status, style: Style): [text: string, paint: Paint] {
  const label = state && state !== 'finished' ? STATE_LABELS[state] : isOpen && 'open';
  return [label ? ` [${label}]` : '', style[state ? PAINTS[state] : 'dim']];
}
