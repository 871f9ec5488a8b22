import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerptOf } from '../../../src/core/session/progress/excerpt.ts';
import { readTurn, turnAt, turnRanges } from '../../../src/core/session/progress/outline.ts';
import { detailsOf } from '../../../src/core/session/progress/turn-details.ts';
import { editCall, message, notice, shellCall } from '../../support/messages.ts';

/** A message whose id starts with `q` was typed while the agent worked. */
const transcriptOf = (messages) =>
  Object.assign(messages, {
    items: messages.map(({ id, role }) => ({
      isPrompt: role === 'user',
      isAside: role === 'system',
      isInterjection: id.startsWith('q'),
    })),
  });

test('a turn holds its interjections and compactions, and tells how it ended', () => {
  const messages = transcriptOf([
    message('0', 'system', notice('info')),
    message('1', 'user', 'Mend it'),
    message('2', 'assistant', editCall('/shop/a.ts'), editCall('/shop/refused.ts', true)),
    message('q3', 'user', 'Use tabs'),
    message('4', 'system', notice('compaction', 'So far')),
    message('5', 'assistant', shellCall('make', 'no', true)),
    message('6', 'system', notice('error', 'Usage limit reached')),
    message('7', 'user', 'Go on'),
  ]);
  const outline = turnRanges(messages).map((range) =>
    detailsOf(turnAt(messages, range), '/shop').map(
      ({ number, label, text }) => `${number} ${label} ${text}`,
    ),
  );
  expect(outline).toEqual([
    [
      '3 edited a.ts',
      '4 you Use tabs',
      '5 context Compacted',
      '6 failed make',
      '7 limit Usage limit reached',
    ],
    ['8 no reply '],
  ]);
});

test('a long turn is read a few messages at a time, and a failure is settled across steps', () => {
  const calls = Array.from({ length: 500 }, (_, at) =>
    message(`${at}`, 'assistant', at === 499 ? shellCall('make', 'ok') : shellCall('make', 'no', true)),
  );
  const messages = transcriptOf([message('p', 'user', 'Build'), ...calls]);
  let read = 0;
  const counting = {
    ...messages,
    length: messages.length,
    slice: (start, end) => ((read += end - start), messages.slice(start, end)),
  };
  readTurn(counting, [0, 501]).next();
  expect(read).toBeLessThan(100);
  expect(turnAt(messages, [0, 501]).failures).toMatchObject([{ number: 500, since: 'passed' }]);
});

test('an excerpt keeps no piece of a secret, wherever it is cut', () => {
  const secret = `ghp_${'Zq7xK2mW9v'.repeat(4).slice(0, 36)}`;
  const hidesIt = (words) => {
    expect(excerptOf(`${'so '.repeat(words)}${secret} end`)).not.toMatch(/ghp|Zq7/);
  };
  fc.assert(fc.property(fc.integer({ min: 60, max: 90 }), hidesIt), { seed: 1 });
  expect(excerptOf('## Done\n\nIn **all** of src/**/*.ts')).toBe('Done In all of src/**/*.ts');
});
