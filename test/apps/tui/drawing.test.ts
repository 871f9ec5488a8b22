import fc from 'fast-check';
import { expect, test } from 'vitest';
import { styleFor } from '../../../src/apps/terminal/style.ts';
import { graphemes, plainLine, widthOf, wrap } from '../../../src/apps/terminal/text.ts';
import { edit, fieldWith, textIn } from '../../../src/apps/tui/input/field.ts';
import { initialState, press, withResults } from '../../../src/apps/tui/state.ts';
import { frameOf } from '../../../src/apps/tui/view/frame.ts';
import { layOut } from '../../../src/apps/tui/view/layout.ts';
import { scrolledTop } from '../../../src/apps/tui/view/list.ts';
import { plain } from '../../../src/core/base/plain-text.ts';
import { Term } from '../../../src/core/search/query/term.ts';

const SEEDED = { seed: 1, numRuns: 300 };
const text = fc.string({
  unit: fc.constantFrom('a', 'word ', ' ', '検索', '🙂', 'e\u0301', '\x1b[31m', '\n', '**', '`'),
  maxLength: 60,
  size: 'max',
});
const keyOf = (name) => ({ name, text: name.length === 1 ? name : undefined });

test('wrapping fits the width and loses only spaces', () => {
  const fitsWhole = (raw, width) => {
    const line = plainLine(raw);
    const lines = wrap(line, width);
    expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(width);
    expect(lines.join('').replaceAll(' ', '')).toBe(line.replaceAll(' ', ''));
  };
  fc.assert(fc.property(text, fc.integer({ min: 4, max: 90 }), fitsWhole), SEEDED);
});

test('the shortcut for plain characters splits as the segmenter does', () => {
  const segmenter = new Intl.Segmenter();
  const differing = Array.from({ length: 0x10000 - 32 }, (_, at) => String.fromCharCode(at + 32))
    .map((char) => `a${char}${char}가${char}`)
    .filter((line) => graphemes(line).length !== [...segmenter.segment(line)].length);
  expect(differing).toEqual([]);
});

test('moving the cursor keeps the text, and never splits a character', () => {
  const moves = fc.array(fc.constantFrom('left', 'right', 'alt+b', 'alt+f', 'home', 'end'));
  const keepsText = (raw, names) => {
    const field = names.reduce((before, name) => edit(before, { name }), fieldWith(raw));
    expect(textIn(field)).toBe(plainLine(raw));
    expect(field.after).not.toMatch(/^[\u0301\udc00-\udfff]/);
  };
  fc.assert(fc.property(text, moves, keepsText), SEEDED);
});

test('at any size and after any keys, the frame fits and shows the selection', () => {
  const row = fc.record({
    title: text,
    snippet: text,
    highlights: fc.constantFrom([], [[0, 1]]),
    missing: fc.array(text, { maxLength: 2 }),
    cwd: text,
    agent: fc.constantFrom('pi', 'a-long-profile-name'),
    firstOwnPrompt: fc.option(text),
    relation: fc.constantFrom(null, 'fork'),
    sourceGone: fc.boolean(),
    favorite: fc.boolean(),
    updatedAt: fc.constant('2026-03-02T10:00:00Z'),
  });
  const results = fc.record({
    rows: fc
      .array(row, { minLength: 1, maxLength: 30, size: 'max' })
      .map((rows) => rows.map((one, at) => ({ ...one, ref: `a:${at}` }))),
    terms: fc.constantFrom([], [new Term('word')]),
    waiting: fc.nat(2),
    favorites: fc.nat(3),
    note: fc.option(text, { nil: undefined }),
  });
  const size = fc.record({
    columns: fc.integer({ min: 20, max: 200 }),
    rows: fc.integer({ min: 5, max: 50 }),
  });
  const keys = fc.array(
    fc.constantFrom('down', 'up', 'tab', 'j', 'G', 'g', 'right', 'ctrl+d', 'ctrl+t', '検'),
  );
  const dialog = fc.option(
    fc.record({
      kind: fc.constantFrom('confirm', 'input', 'menu'),
      title: text,
      lines: fc.array(text),
      field: text.map(fieldWith),
      options: fc.array(fc.record({ label: text }), { minLength: 1 }),
      selected: fc.constant(0),
    }),
    { nil: undefined, freq: 2 },
  );
  const fits = (found, screen, query, names, asked) => {
    const pressed = (before, name) => press(before, keyOf(name), { list: 5, preview: 5 }).state;
    const state = names.reduce(pressed, withResults(initialState(query, 'search'), found));
    const top = scrolledTop(state, 0, layOut(screen, false).list.rows);
    const scene = { state, dialog: asked, top, isIndexing: true, worktree: '/shop' };
    const { lines, cursor } = frameOf(scene, screen, styleFor({ isTTY: true }, {}));
    expect(lines).toHaveLength(screen.rows);
    expect(Math.max(...lines.map((line) => widthOf(plain(line))))).toBeLessThanOrEqual(screen.columns);
    expect(cursor?.column ?? 0).toBeLessThan(screen.columns);
    expect(Boolean(asked) || lines.some((line) => plain(line).startsWith('▌'))).toBe(true);
  };
  fc.assert(fc.property(results, size, text, keys, dialog, fits), { ...SEEDED, numRuns: 150 });
});
