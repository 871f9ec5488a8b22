import { expect, test } from 'vitest';
import { carryOut } from '../../../src/core/continuity/carry-out.ts';
import { planFor } from '../../../src/core/continuity/planning.ts';
import { historyOf, saidIn } from '../../support/history.ts';
import { claudeStore } from '../../support/stores/claude.ts';

test('prompts from far before the end of a long session arrive as they were typed', async () => {
  const prompts = Array.from({ length: 300 }, (_, at) => `Ask ${at}\n  on two lines`);
  const store = claudeStore(
    1,
    prompts.flatMap((prompt) => [prompt, 'Yes.']),
  );
  const rest = claudeStore(2, Array(8400).fill('On.')).rows.filter(({ type }) => type === 'assistant');
  const rows = [...store.rows, ...rest].map((row, at, all) => ({
    ...row,
    parentUuid: all[at - 1]?.uuid ?? null,
  }));
  const { history } = await historyOf([], { [store.file]: rows });
  const { ref } = await carryOut(
    history,
    planFor(history, { action: 'fork', ref: store.ref, to: 'codex', open: 'none' }),
  );
  expect(history.transcript(store.ref).indexedTexts(2)).toEqual([prompts[1]]);
  expect(saidIn(history, ref).filter((text) => text.startsWith('Ask'))).toEqual(prompts);
});
