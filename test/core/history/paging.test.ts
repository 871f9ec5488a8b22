import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { joinedBytes } from '../../../src/core/base/bytes.ts';
import { textOf } from '../../../src/core/session/model.ts';
import { historyOf } from '../../support/history.ts';
import { claudeStore } from '../../support/stores/claude.ts';

test('a range of pieces is that range of the whole', () => {
  const [sizes, offset] = [fc.array(fc.nat(6), { maxLength: 12 }), fc.nat(60)];
  const property = fc.property(sizes, offset, offset, (lengths, start, length) => {
    let at = 0;
    const pieces = lengths.map((size) => ({ start: at, end: (at += size) }));
    const whole = Buffer.from(Array.from({ length: at }, (_, byte) => byte));
    const joined = joinedBytes(pieces, (piece) => whole.subarray(piece.start, piece.end));
    expect(joined.read(start, start + length)).toEqual(whole.subarray(start, start + length));
  });
  fc.assert(property, { seed: 5 });
});

test('a page of a session that only the library has does not read through all its blocks', async () => {
  const texts = Array.from({ length: 60 }, (_, at) => `Turn ${at} ${'and so on '.repeat(20_000)}end`);
  const store = claudeStore(1, texts);
  const { home, history } = await historyOf([store]);
  fs.rmSync(path.join(home, store.file));
  await history.refresher.refresh();
  const transcript = history.transcript(store.ref);
  const textAt = (at) => textOf(transcript.messageAt(at).parts);
  expect(textAt(0)).toBe(texts[0]);

  const read = vi.spyOn(fs, 'readSync');
  onTestFinished(() => read.mockRestore());
  expect(textAt(40)).toBe(texts[40]);
  expect(read.mock.calls.length).toBeGreaterThan(0);
  expect(read.mock.calls.length).toBeLessThan(10);
});
