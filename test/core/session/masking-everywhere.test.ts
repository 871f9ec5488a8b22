import { expect, test } from 'vitest';
import { findThread } from '../../../src/core/context/threads/find.ts';
import { readThread } from '../../../src/core/context/threads/read.ts';
import { SECRET_RULES } from '../../../src/core/session/secrets/rules.ts';
import { exportFileName } from '../../../src/core/transfer/export/export.ts';
import { historyOf } from '../../support/history.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { exported } from '../../support/transfer.ts';

const PIECE = 6;
/** Enough words before the secret for a title to end ahead of it, at many places in it, and after it. */
const FILLERS = Array.from({ length: 12 }, (_, n) => 'so '.repeat(n * 3 + 3));

/** All that leaves, for sessions whose title and snippet have this text at every place. */
async function outputsWith(text) {
  const stores = FILLERS.map((filler, n) =>
    claudeStore(n + 1, [`heron ${filler}${text} end`, `${text} egret ${filler}${filler}${text}`]),
  );
  const { history } = await historyOf(stores);
  const transcript = (ref, allBranches) => history.transcript(ref, { allBranches });
  const scope = { history, folder: '/home/dev/shop', allProjects: false, transcript };
  return {
    found: ['heron', 'egret', ''].map((query) => findThread(scope, { query, limit: 30 })).join(),
    read: stores.map(({ ref }) => readThread(scope, { ref })).join(),
    exports: stores
      .flatMap(({ ref }) => ['json', 'md', 'html'].map((format) => exported(history, { ref, format })))
      .join(),
    names: history
      .list()
      .map((session) => exportFileName(session, 'md'))
      .join(),
  };
}

/** What the outputs hold anyway. */
let without;

test.each(SECRET_RULES)(
  'no piece of $kind is left in a title, a snippet or a file name',
  async ({ sample }) => {
    const { before = '', secret, after = '' } = sample;
    const outputs = await outputsWith(before + secret + after);
    without ??= await outputsWith('');
    // The first characters say only what kind it is.
    const own = secret.replace(/-----[A-Z ]+-----/g, '').slice(Math.min(12, secret.length >> 2));
    const pieces = Array.from({ length: own.length - PIECE + 1 }, (_, at) =>
      own.slice(at, at + PIECE).toLowerCase(),
    );
    expect(pieces).not.toEqual([]);
    expect(outputs.found).toMatch(/^12 sessions.*\[masked]/s);
    for (const [name, text] of Object.entries(outputs)) {
      const [shown, innocent] = [text.toLowerCase(), (without[name] + before + after).toLowerCase()];
      expect(
        pieces.filter((piece) => shown.includes(piece) && !innocent.includes(piece)),
        name,
      ).toEqual([]);
    }
  },
);
