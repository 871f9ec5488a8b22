import readline from 'node:readline';
import { PassThrough } from 'node:stream';

export interface Key {
  /** `enter`, `ctrl+w`, `alt+b`, `shift+up`, `paste`, or the character itself. */
  readonly name: string;
  /** What it would put into a line of text. */
  readonly text?: string;
}

/** Readline waits half a second by default to tell Esc from the start of a sequence. */
const ESCAPE_MS = 30;

function keyOf(typed: string | undefined, { name = '', ctrl, meta, shift }: readline.Key): Key {
  if (typed && !ctrl && !meta && !/\p{Cc}/u.test(typed)) return { name: typed, text: typed };
  if (name === 'escape') return { name };
  const modifiers = `${ctrl ? 'ctrl+' : ''}${meta ? 'alt+' : ''}${shift ? 'shift+' : ''}`;
  return { name: modifiers + (name === 'return' ? 'enter' : name) };
}

/** Takes a terminal's bytes and reports keys. A bracketed paste is one key, so nothing in it acts as a command. */
export function keyDecoder(onKey: (key: Key) => void): (bytes: Buffer | string) => void {
  // A stream of its own, because readline never lets go of the one that it decodes.
  const input = new PassThrough();
  const timing = readline.createInterface({ input: new PassThrough(), escapeCodeTimeout: ESCAPE_MS });
  let pasted: string | undefined;
  readline.emitKeypressEvents(input, timing);
  input.on('keypress', (typed: string | undefined, key: readline.Key) => {
    if (key.name === 'paste-start') pasted = '';
    else if (pasted === undefined) onKey(keyOf(typed, key));
    else if (key.name !== 'paste-end') pasted += typed ?? '';
    else {
      onKey({ name: 'paste', text: pasted });
      pasted = undefined;
    }
  });
  return (bytes) => void input.write(bytes);
}
