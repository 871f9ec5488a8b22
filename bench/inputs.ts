// Each input is generated when a section first asks for it, unless an earlier run has left it.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type Corpus, isCorpus, readCorpus } from './corpus/corpus.ts';
import { generateCorpus } from './corpus/generate.ts';
import { repeatRealHistory } from './corpus/real.ts';
import type { Options } from './options.ts';

export class Inputs {
  readonly sessions: number;
  readonly seed: number;
  /** `readers` measures only the formats whose names have this in them. */
  readonly format: string;
  readonly #options: Options;
  readonly #folder: string;

  constructor(options: Options, scratch: string) {
    [this.sessions, this.seed, this.#options] = [options.sessions, options.seed, options];
    this.format = options.format ?? '';
    this.#folder = options.inputs ?? path.join(scratch, 'inputs');
  }

  /** A folder that `write` has filled to the end. */
  made(name: string, write: (folder: string) => void, given?: string): string {
    const folder = given ?? path.join(this.#folder, `${name}-seed-${this.seed}`);
    const isFilled = fs.existsSync(folder) && fs.readdirSync(folder).length > 0;
    if (isFilled && given && !isCorpus(given))
      throw new Error(`${given} is neither empty nor a whole corpus.`);
    if (isFilled) return folder;
    console.error(`Generating ${name}…`);
    const partial = `${folder}.part`;
    fs.rmSync(partial, { recursive: true, force: true });
    fs.mkdirSync(partial, { recursive: true });
    write(partial);
    fs.renameSync(partial, folder);
    return folder;
  }

  #corpus(sessions: number, given?: string): Corpus {
    const write = (folder: string) => generateCorpus(folder, sessions, this.seed);
    return readCorpus(this.made(`corpus-${sessions}`, write, given));
  }

  corpus(): Corpus {
    return this.#corpus(this.sessions, this.#options.corpus);
  }

  real(homes: readonly string[]): Corpus {
    const { size } = this.#options;
    const write = (folder: string) => repeatRealHistory(folder, homes, size * 1e6, this.seed);
    return readCorpus(this.made(`real-${hash('sha256', homes.join()).slice(0, 8)}-${size}`, write), {
      isReal: true,
    });
  }

  /** So many sessions, all of one size. */
  uniform(sessions: number, bytes: number): Corpus {
    const write = (folder: string) => generateCorpus(folder, sessions, this.seed, bytes);
    return readCorpus(this.made(`uniform-${sessions}-${bytes}`, write));
  }

  tenTimes({ sessions }: Corpus): Corpus {
    return this.#corpus(sessions.length * 10, this.#options.scaleCorpus);
  }
}
