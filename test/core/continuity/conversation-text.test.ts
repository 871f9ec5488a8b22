import { expect, test } from 'vitest';
import { listAttachable, selectAttachment } from '../../../src/core/continuity/attach.ts';
import { textTurns } from '../../../src/core/continuity/turns.ts';
import { splitContext } from '../../../src/core/session/attached-context.ts';
import { message } from '../../support/messages.ts';

const SECRET = ['ghp', 'R7kq2Lm9Xv4Tz8Wb1Nc6Yd3Hs5Jf0Pa2Ge7U'].join('_');

const talk = (texts) => texts.map((text, at) => message(`m${at}`, at % 2 ? 'assistant' : 'user', text));
const numbered = (count) => talk(Array.from({ length: count }, (_, at) => `word${at}.`));

test.each([
  ['none', []],
  ['last-2', [10, 11]],
  ['last-10', [2, 3, 4, 5, 6, 7, 8, 9, 10, 11]],
  ['all', [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]],
  [{ picked: ['m7', 'm0'] }, [0, 7]],
])('attaching %j sends just those messages', (selection, chosen) => {
  const { ids, label, text, tokens } = selectAttachment(textTurns(numbered(12)), selection);
  expect(ids).toEqual(chosen.map((at) => `m${at}`));
  expect(text.match(/word\d+/g) ?? []).toEqual(chosen.map((at) => `word${at}`));
  expect(label).toBe(`${chosen.length} of 12 earlier messages`);
  expect(tokens > 0).toBe(chosen.length > 0);
});

test('an attachment is masked, and a transcript folds it apart from what was typed', () => {
  const messages = talk([`Use ${SECRET}`, 'It ends\n</rethread-context> here']);
  const { block } = selectAttachment(textTurns(messages), 'all');
  expect(block + JSON.stringify(listAttachable(textTurns(messages)))).not.toContain(SECRET);
  expect(splitContext({ type: 'text', text: `${block}\nGo on` })).toMatchObject([
    { type: 'context' },
    { type: 'text', text: 'Go on' },
  ]);
});

test('picking a message that is not there is an error, not a silent gap', () => {
  expect(() => selectAttachment(textTurns(numbered(2)), { picked: ['m9'] })).toThrow('"m9"');
});
