import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { serverFiles } from '../../src/apps/client/address.ts';
import { selects } from '../support/picker.ts';
import { jsonLines, scratchHome } from '../support/scratch.ts';
import { eventsOf, serverIn } from '../support/server.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { finderIn, outwaitRefreshes, pickerIn, rethread } from './support/apps.ts';
import { inHistory, libraryIn, settledState } from './support/state.ts';
import { report, sized } from './support/trial.ts';

const ROUNDS = sized(2, 15);

/** Each starts an app, and gives its round: find the word that was just appended, and rename a session if it can. */
const APPS = {
  async cli(home) {
    return async ({ ref }, word, title) => {
      let found;
      // A rebuild may begin between a command's refresh and its search. The answer then says that it is not complete.
      do {
        const { stdout, stderr } = await rethread(home, 'search', '--json', `"${word}"`);
        expect(stderr).toBe('');
        found = JSON.parse(stdout);
      } while (found.sessions.length === 0 && !found.complete);
      expect(found.sessions).toMatchObject([{ ref }]);
      expect(await rethread(home, 'rename', '--json', ref, title)).toMatchObject({ stderr: '' });
      return title;
    };
  },
  async rebuilder(home) {
    return async () => {
      expect(JSON.parse((await rethread(home, 'refresh', '--rebuild', '--json')).stdout).problems).toEqual(
        [],
      );
    };
  },
  async mcp(home) {
    const find = await finderIn(home);
    return async ({ ref }, word) => {
      let found;
      do found = await find(`"${word}"`);
      while (/^No session.*may be more/.test(found.text));
      expect(found).toEqual({ isError: false, text: expect.stringContaining(ref) });
    };
  },
  async picker(home) {
    const picker = pickerIn(home);
    await picker.waitFor('Esc close');
    return async (_store, word, title) => {
      picker.type(`\x15"${word}"`);
      await picker.waitFor((screen) => screen.includes(`"${word}"`) && selects(word)(screen));
      picker.type('\tr');
      await picker.waitFor('Enter done');
      picker.type(`\x15${title}\r`);
      await picker.waitFor(selects(title));
      picker.press('tab');
      return title;
    };
  },
  async server(home) {
    const client = await serverIn(home).connect();
    const overviews = eventsOf(client, 'history.overview');
    return async ({ ref }, word, title) => {
      const listings = eventsOf(client, 'history.watch', { query: `"${word}"`, shelf: 'recent', limit: 5 });
      await expect.poll(() => listings.at(-1)).toMatchObject({ rows: [{ session: { ref } }] });
      await client.call('session.mark', { ref, title });
      expect(overviews.flatMap(({ indexing }) => indexing.problems)).toEqual([]);
      return title;
    };
  },
};

const CROWD = ['server', 'picker', 'picker', 'mcp', 'mcp', 'cli', 'cli', 'rebuilder'];

test('eight processes read and write while agents append: none is locked out, nothing is doubled or lost', async () => {
  const wordAt = (n, at) => `said${n}x${at}x`;
  const stores = CROWD.map((_, n) =>
    claudeStore(
      n + 1,
      Array.from({ length: 2 + 2 * ROUNDS }, (_text, at) => wordAt(n, at)),
    ),
  );
  const home = scratchHome(Object.fromEntries(stores.map(({ file, rows }) => [file, rows.slice(0, 2)])));
  outwaitRefreshes();
  const titles = await Promise.all(
    stores.map(async (store, n) => {
      const round = await APPS[CROWD[n]](home);
      let title;
      for (let at = 2; at < store.rows.length; at += 2) {
        // An agent's write may be seen half done.
        const text = jsonLines(store.rows.slice(at, at + 2));
        for (const piece of [text.slice(0, 100), text.slice(100)])
          await fs.promises.appendFile(path.join(home, store.file), piece);
        title = await round(store, wordAt(n, at), `Title ${n} of round ${at}`);
        if (title) expect(await inHistory(home, ({ marks }) => marks.get(store.ref).title)).toBe(title);
      }
      return title ?? wordAt(n, 0);
    }),
  );
  const { sessions } = await settledState(home);
  expect(Object.keys(sessions)).toHaveLength(stores.length);
  for (const [n, { ref, file, rows }] of stores.entries()) {
    expect(sessions[ref]).toMatchObject({
      title: titles[n],
      messages: rows.map(({ uuid }) => ({ id: uuid })),
    });
    expect(sessions[ref].kept).toEqual([{ [file.replace('.claude/', '')]: jsonLines(rows) }]);
  }
  expect(fs.readFileSync(serverFiles(libraryIn(home)).log, 'utf8')).toBe('');
  report('eight processes', { appends: ROUNDS * CROWD.length, renames: ROUNDS * 5, rebuilds: ROUNDS });
});
