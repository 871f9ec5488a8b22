import { piStore } from './pi.ts';

/** Its first line is always this long, so that a title can be written over it. */
const SLOT_BYTES = 255;

export function ompTitle(title: string, source?: string) {
  const slot = { type: 'title', v: 1, title, source, pad: '' };
  return { ...slot, pad: ' '.repeat(SLOT_BYTES - JSON.stringify(slot).length) };
}

/** `texts` alternate between prompts and replies. */
export function ompStore(n: number, texts: string[], place = {}) {
  const pi = piStore(n, texts, place);
  const [file, rows] = [pi.file.replace('.pi', '.omp'), [ompTitle(''), ...pi.rows]];
  return { id: pi.id, files: { [file]: rows }, file, rows };
}
