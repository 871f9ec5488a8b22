// One very large session file, one very large database, and the corpus in today's shapes.
import fs from 'node:fs';
import type { Bench } from '../bench.ts';
import { appendPrompt, appendText } from '../corpus/append.ts';
import { type Corpus, readCorpus, warm } from '../corpus/corpus.ts';
import { generateCorpus } from '../corpus/generate.ts';
import { opencode2 } from '../stores/databases.ts';
import { sessionMaker, wordOf } from '../stores/session.ts';
import { appenderTo, writeStore } from '../stores/store.ts';
import { Home } from '../support/home.ts';
import type { Row } from '../support/report.ts';
import { survey } from '../support/survey.ts';

/** For each session of the corpus. */
const FILE_BYTES = 1e6;
const DATABASE = { sessions: 3, mean: 100_000, largest: 10_000 };

function surveyCorpus(scratch: string, corpus: Corpus): Promise<Row[1]> {
  warm(corpus.folder);
  const home = new Home(scratch).reset(corpus);
  return survey(home, {
    sessions: corpus.sessions.length,
    word: appendPrompt(corpus, home.folder),
    append: (prompt) => appendText(corpus, home.folder, prompt),
  });
}

export async function* largeFile({ inputs, scratch }: Bench): AsyncIterable<Row> {
  const bytes = FILE_BYTES * inputs.sessions;
  const folder = inputs.made(`file-${bytes}`, (to) => generateCorpus(to, 1, inputs.seed, { bytes }));
  const corpus = readCorpus(folder);
  yield [`One session of ${corpus.largest.agent}`, await surveyCorpus(scratch, corpus)];
}

export async function* largeDatabase({ inputs, scratch }: Bench): AsyncIterable<Row> {
  const [make, sessions] = [sessionMaker(inputs.seed), DATABASE.sessions * inputs.sessions];
  const largest = make(sessions, DATABASE.largest * inputs.sessions);
  function* all() {
    for (let number = 1; number < sessions; number++) yield make(number, DATABASE);
    yield largest;
  }
  const made = inputs.made(`opencode-${sessions}`, (to) => writeStore(to, opencode2, all()));
  const home = new Home(scratch);
  fs.cpSync(made, home.folder, { recursive: true });
  const append = appenderTo(home.folder, opencode2, largest);
  yield ['One OpenCode database', await survey(home, { sessions, word: wordOf(sessions), append })];
}

export async function* shapes({ inputs, scratch }: Bench): AsyncIterable<Row> {
  const { sessions, seed } = inputs;
  const folder = inputs.made(`shapes-${sessions}`, (to) =>
    generateCorpus(to, sessions, seed, { isCurrent: true }),
  );
  yield ["Claude Code and Codex in today's shapes", await surveyCorpus(scratch, readCorpus(folder))];
}
