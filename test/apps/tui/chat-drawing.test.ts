import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SHARED_COMMANDS } from '../../../src/apps/slash/commands.ts';
import { commandFor, completionsOf, textForAgent } from '../../../src/apps/slash/typing.ts';
import { markdownLines } from '../../../src/apps/terminal/markdown.ts';
import { painted } from '../../../src/apps/terminal/spans.ts';
import { styleFor } from '../../../src/apps/terminal/style.ts';
import { widthOf } from '../../../src/apps/terminal/text.ts';
import { draftView, draftWith, editDraft } from '../../../src/apps/tui/chat/draft.ts';
import { transcriptOf } from '../../../src/apps/tui/chat/transcript.ts';
import { Viewport } from '../../../src/apps/tui/chat/viewport.ts';

const UNSTYLED = styleFor({}, {});
const SEEDED = { seed: 7, numRuns: 300 };

test('Markdown keeps its structure', () => {
  const text = [
    '# Plan',
    '1. Read **the cart** and then the totals\n   - see [docs](https://example.com)',
    '> quoted',
    '| a | b |\n|---|---|\n| long | 2 |',
    '```ts\nif (a)\n  b(*c*);',
  ].join('\n\n');
  expect(markdownLines(text, 36, UNSTYLED).map((line) => painted(line).trimEnd())).toEqual([
    'Plan',
    '',
    '1. Read the cart and then the totals',
    '   • see docs (https://example.com)',
    '',
    '│ quoted',
    '',
    'a    │ b',
    'long │ 2',
    '',
    '  if (a)',
    '    b(*c*);',
  ]);
});

test('no reply is drawn wider than the screen, or with a control character', () => {
  const marks = [
    '\n',
    '\n\n',
    '> ',
    '- ',
    '1. ',
    '```',
    '**',
    '|',
    '|-|\n',
    '\t',
    '漢字',
    '\x1b[2J',
    '&#27;',
    '\r',
    ' ',
  ];
  const reply = fc.array(fc.oneof(fc.constantFrom(...marks), fc.string()), { maxLength: 40 });
  fc.assert(
    fc.property(reply, fc.integer({ min: 4, max: 60 }), (pieces, width) => {
      for (const line of markdownLines(pieces.join(''), width, UNSTYLED).map(painted)) {
        expect(line).not.toMatch(/\p{Cc}/u);
        expect(widthOf(line)).toBeLessThanOrEqual(width);
      }
    }),
    SEEDED,
  );
});

test('scrolling shows what a window on all the lines would', () => {
  const [sizes, moves] = [fc.array(fc.nat(6), { minLength: 1 }), fc.array(fc.integer({ min: -9, max: 9 }))];
  fc.assert(
    fc.property(sizes, moves, fc.integer({ min: 1, max: 8 }), (lengths, steps, rows) => {
      const all = lengths.map((length, block) => Array.from({ length }, (_, line) => `${block}.${line}`));
      const blocks = { count: all.length, linesOf: (block) => all[block] };
      const [viewport, end] = [new Viewport(), Math.max(0, all.flat().length - rows)];
      let top = end;
      for (const by of steps) {
        viewport.scroll(blocks, rows, by);
        top = Math.max(0, Math.min(end, top + by));
        expect(viewport.view(blocks, rows).filter(Boolean)).toEqual(all.flat().slice(top, top + rows));
      }
    }),
    SEEDED,
  );
});

test('a pasted draft keeps its lines, and the arrows move between them', () => {
  const pasted = editDraft(draftWith(''), { name: 'paste', text: 'first\r\n\tb' });
  expect(pasted).toEqual({ before: 'first\n\tb', after: '' });
  expect(draftView(pasted, 20, 5)).toEqual({ lines: ['first', '  b'], row: 1, column: 3 });
  const above = editDraft(pasted, { name: 'up' });
  expect(above.after).toContain('\n');
  expect(editDraft(above, { name: 'up' })).toBeUndefined();
});

test("Rethread's commands complete beside the agent's, which a second slash reaches", async () => {
  const ofAgent = ['context', 'review'].map((name) => ({ name, description: '' }));
  const names = (draft) => completionsOf(draft, SHARED_COMMANDS, ofAgent).map(({ name }) => name);
  expect(names('/context')).toEqual(['context', 'context on', 'context off', '/context']);
  expect(names('/memory r')).toEqual(['memory remove']);
  expect(names('/memory ')).toEqual([]);
  expect(textForAgent('//context all', SHARED_COMMANDS)).toBe('/context all');
  expect(textForAgent('//todo', SHARED_COMMANDS)).toBe('//todo');
  for (const draft of ['/review', '//context', '/new/file.ts is missing', 'see /new'])
    expect(commandFor(draft, SHARED_COMMANDS)).toBeUndefined();
  await expect(commandFor('/memory forget 1', SHARED_COMMANDS)({})).rejects.toThrow(
    'does not take "forget 1"',
  );
});

test('a permission request hides nothing inside an escape sequence', () => {
  const command = 'echo \x1b]0;x; rm notes.md; echo \x07';
  const request = { type: 'permission', title: command, detail: command, diff: `+${command}\r\n+end` };
  const chat = { length: 0, view: { requests: [request] } };
  const shown = String.raw`echo \u{1b}]0;x; rm notes.md; echo \u{7}`;
  const lines = transcriptOf(chat, undefined, { width: 80, style: UNSTYLED }).linesOf(0);
  expect(lines).toEqual(['', shown, shown, `+${shown}`, '+end']);
});

test('/memory remove does not take the first of several numbers', async () => {
  await expect(commandFor('/memory remove 1 2', SHARED_COMMANDS)({ view: {} })).rejects.toThrow('one note');
});
