import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { appendPrompt } from '../../bench/corpus/append.ts';
import { linkCorpus, readCorpus } from '../../bench/corpus/corpus.ts';
import { generateCorpus } from '../../bench/corpus/generate.ts';
import { repeatRealHistory } from '../../bench/corpus/real.ts';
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
  expect(checksum(corpusOf(12, 7))).toBe('8f42a04b28ec868851f6fdb7feb415f028169e03435509b9c2a30aaa3375a4c9');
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

test('repeated history gives sessions of their own, with needles, and leaves the original alone', () => {
  const original = corpusOf(6, 7);
  const [folder, before] = [scratchFolder(), checksum(original)];
  repeatRealHistory(folder, [original.folder], original.bytes * 3, 1);
  const corpus = readCorpus(folder);
  const cli = cliIn(folder);
  cli.json('refresh');
  const { sessions } = cli.json('list', '--all');
  expect(new Set(sessions.map(({ id }) => id))).toEqual(new Set(corpus.sessions.map(({ id }) => id)));
  expect(sessions).toHaveLength(18);
  expect(cli.json('list', '--all', 'is:fork').sessions).toEqual([]);
  const words = corpus.needles.filter(({ kind }) => kind === 'word');
  expect(words).toHaveLength(8);
  for (const { query, session } of words)
    expect(cli.json('search', query).sessions).toMatchObject([{ id: session, matchedBranch: null }]);
  expect(checksum(original)).toBe(before);
});
