import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { appendPrompt } from '../../bench/corpus/append.ts';
import { linkCorpus, readCorpus } from '../../bench/corpus/corpus.ts';
import { generateCorpus } from '../../bench/corpus/generate.ts';
import { cliIn } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';

function corpusOf(sessions, seed) {
  const folder = scratchFolder();
  generateCorpus(folder, sessions, seed);
  return readCorpus(folder);
}

function checksum({ folder, sessions }) {
  const hash = createHash('sha256');
  for (const file of [...sessions.map((one) => one.file).sort(), 'needles.json'])
    hash.update(fs.readFileSync(path.join(folder, file)));
  return hash.digest('hex');
}

test('a size and a seed always give the same corpus, so that figures stay comparable', () => {
  expect(checksum(corpusOf(12, 7))).toBe('81c85c775c64d8e45046f9f21f560b32598cce949f881687fbbd3cc948841a2c');
});

test.each(['claude', 'codex'])(
  'a prompt appended for %s carries its session on, in the copy only',
  (agent) => {
    const made = corpusOf(4, 7);
    const corpus = { ...made, largest: made.sessions.find((session) => session.agent === agent) };
    const [home, before] = [scratchFolder(), checksum(corpus)];
    linkCorpus(corpus, home);
    const cli = cliIn(home);
    const messages = () => (cli.json('refresh'), cli.json('show', corpus.largest.id).messages);
    const earlier = messages();
    const word = appendPrompt(corpus, home);
    expect(messages().slice(earlier.length)).toMatchObject([
      { role: 'user', parts: [{ text: expect.stringContaining(word) }] },
    ]);
    expect(checksum(corpus)).toBe(before);
  },
);
