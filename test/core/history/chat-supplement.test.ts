import fc from 'fast-check';
import { expect, test } from 'vitest';
import { skeletonOf, supplementsOf } from '../../../src/core/history/chat-supplement.ts';
import { textOf } from '../../../src/core/session/model.ts';

const message = (id, role, text) => ({ id, role, parts: [{ type: 'text', text }] }) as const;

/** What the agent recorded of a turn, and whether it ended well. */
const FATES = { done: 2, whole: 2, 'prompt only': 1, nothing: 0 };

function merged(turns) {
  const sideOf = (side, [prompt], at) => [
    message(`${side}${at}`, 'user', prompt),
    message(`${side}${at}r`, 'assistant', `reply ${at}.`),
  ];
  const recorded = turns.flatMap((turn, at) => sideOf('agent', turn, at).slice(0, FATES[turn[1]]));
  const logged = turns.map((turn, at) => {
    const [prompt, reply] = sideOf('log', turn, at);
    return {
      prompt,
      files: [],
      replies: new Map([[reply.id, reply]]),
      outcome: turn[1] === 'done' ? 'done' : 'interrupted',
    };
  });
  const supplements = supplementsOf(logged, recorded.map(skeletonOf), (start, end) =>
    recorded.slice(start, end),
  );
  for (const { before, messages } of supplements.toReversed()) recorded.splice(before, 0, ...messages);
  return recorded;
}

const textsOf = (messages) => messages.map(({ parts }) => textOf(parts));

test("every turn shows once and in order, as the agent's record has it where it does", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...Object.keys(FATES)), { maxLength: 8 }), (fates) => {
      const messages = merged(fates.map((fate, at) => [`prompt ${at}`, fate]));
      expect(textsOf(messages)).toEqual(fates.flatMap((_, at) => [`prompt ${at}`, `reply ${at}.`]));
      expect(messages.map(({ id }) => id.startsWith('agent'))).toEqual(
        fates.flatMap((fate) => [FATES[fate] > 0, FATES[fate] > 1]),
      );
    }),
    { seed: 1 },
  );
});

test.each([
  [['nothing', 'done']],
  [['done', 'nothing']],
  [['done', 'nothing', 'done']],
  [['prompt only', 'done']],
  [['done', 'prompt only', 'whole']],
])('turns with the same words are told apart by order: %j', (fates) => {
  const expected = fates.flatMap((_, at) => ['go on', `reply ${at}.`]);
  expect(textsOf(merged(fates.map((fate) => ['go on', fate])))).toEqual(expected);
});
