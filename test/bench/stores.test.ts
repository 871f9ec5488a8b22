import { expect, test } from 'vitest';
import { FORMATS } from '../../bench/stores/formats.ts';
import { sessionMaker, wordOf } from '../../bench/stores/session.ts';
import { appenderTo, writeStore } from '../../bench/stores/store.ts';
import { AGENTS, findAgent } from '../../src/core/agents/agents.ts';
import { readStore } from '../support/read-store.ts';
import { scratchFolder } from '../support/scratch.ts';

const make = sessionMaker(3);
const sessions = [make(1, 5000), make(2, 30_000)];

test('the bench has a store for every format', () => {
  const covered = new Set(Object.keys(FORMATS).map((name) => name.split(' (')[0]));
  const known = AGENTS.flatMap(({ name, formats }) => formats.map((format) => `${name} ${format.name}`));
  expect([...covered].sort()).toEqual(known.sort());
});

test.each(Object.entries(FORMATS))('%s is read whole, with a prompt that was added', (name, format) => {
  const [home, [agent, formatName]] = [scratchFolder(), name.split(' ')];
  writeStore(home, format, sessions);
  appenderTo(home, format, sessions[1])('One more');
  const read = readStore(findAgent(agent), home);
  expect(read.map((session) => session.format)).toEqual([formatName, formatName]);
  const { prompts, parts } = read.find((session) => session.prompts[0].includes(wordOf(2)));
  const asked = sessions[1].turns.flatMap((turn) => turn.ask?.trim() ?? []);
  expect(prompts.map((prompt) => prompt.trim())).toEqual([...asked, 'One more']);
  expect(parts.some((part) => part.type === 'tool' && part.output)).toBe(formatName !== 'prompt-history');
});
