// Text that occurs in one session only. No generated word has "zq" in it.
import fs from 'node:fs';
import path from 'node:path';
import type { Random } from './random.ts';
import type { Recording } from './recording.ts';
import { capital, madeUpWord } from './vocabulary.ts';

const PLACES = ['user', 'assistant', 'tool_input', 'tool_output'] as const;

type Place = (typeof PLACES)[number];

export const NEEDLES_FILE = 'needles.json';
/** So many sessions apart. */
export const NEEDLES_EVERY = 10;

export interface Needle {
  readonly kind: string;
  readonly query: string;
  readonly session: string;
  readonly agent: string;
  /** A place, or two joined by "+". */
  readonly where: string;
  readonly file: string;
}

/** Written last, so a corpus that has this file is whole. */
export function writeNeedles(home: string, needles: readonly Needle[]): void {
  fs.writeFileSync(path.join(home, NEEDLES_FILE), `${JSON.stringify(needles, null, 1)}\n`);
}

export const queryOf = ({ kind, query }: Needle): string => (kind === 'phrase' ? `"${query}"` : query);

/** The needles of one session. */
export class Needles {
  readonly planned: Needle[] = [];
  /** In the closing turn, each needle that is left takes its first chance. */
  isClosing = false;
  readonly #pending = new Map<Place, string>();
  readonly #random: Random;

  constructor(random: Random) {
    this.#random = random;
  }

  get hasPending(): boolean {
    return this.#pending.size > 0;
  }

  /** One of each kind. `index` is the session's, and keeps them unique. */
  plan({ header, file }: Recording, index: number): void {
    const ending = index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)));
    const unique = () => `zq${madeUpWord(this.#random, 3)}${ending}`;
    const add = (kind: string, query: string, ...texts: (readonly [Place, string])[]) => {
      const where = texts.map(([place]) => place).join('+');
      this.planned.push({ kind, query, session: header.id, agent: header.agent, where, file });
      for (const [place, text] of texts)
        this.#pending.set(place, `${this.#pending.get(place) ?? ''} ${text} `);
    };
    for (const place of PLACES) {
      const word = unique();
      add('word', word, [place, word]);
    }
    const [first, second, part] = [unique(), unique(), unique()];
    const han = String.fromCharCode(
      0x5000 + (index % 4096),
      0x7000 + (index >> 12),
      this.#random.int(0x8000, 0x8fff),
    );
    const phrase = `${unique()} of the cache`;
    add('pair', `${first} ${second}`, ['user', first], ['assistant', second]);
    add('phrase', phrase, ['assistant', phrase]);
    add('camel', part, ['assistant', `load${capital(part)}Handler`]);
    add('cjk', han, ['user', `需要检查${han}的配置`]);
  }

  /** Gives the text, now and then with the needles of that place in it. */
  plant(place: Place, text: string): string {
    const needles = this.#pending.get(place);
    if (!needles || !(this.isClosing || this.#random.chance(0.2))) return text;
    this.#pending.delete(place);
    const at = Math.max(0, text.indexOf(' ', this.#random.int(0, text.length)));
    return text.slice(0, at) + needles + text.slice(at);
  }
}
