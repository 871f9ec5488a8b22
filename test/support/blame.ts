import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { openHistory } from './history.ts';
import { git, makeRepository, WITH_GIT } from './repository.ts';
import { scratchFolder, writeFiles } from './scratch.ts';
import { claudeCall, claudeResult, claudeStore } from './stores/claude.ts';

export const TOTAL = `export function totalOf(items) {
  const cents = items.reduce((sum, item) => sum + item.price * item.count, 0);

  return roundHalfToEven(cents) / CENTS_PER_DOLLAR;
}
`;

export const TAX = `export function taxOn(amount, region) {
  const rate = RATES_BY_REGION.get(region) ?? STANDARD_RATE;
  return Math.round(amount * rate * CENTS_PER_DOLLAR) / CENTS_PER_DOLLAR;
}
`;

/** An hour of one made-up day. */
export const hour = (n) => new Date(Date.UTC(2026, 2, 2) + n * 3_600_000).toISOString();

/** For `claudeStore`, as the next two. */
export const wrote = (id, file, content) => [
  claudeCall(id, 'Write', { file_path: file, content }),
  claudeResult(id, 'ok'),
];

export const replaced = (id, file, before, after) => [
  claudeCall(id, 'Edit', { file_path: file, old_string: before, new_string: after }),
  claudeResult(id, 'ok'),
];

/** Commits these files at an hour of `hour`, and returns the hash. */
function commitAt(folder, at, message, files = {}, ...options) {
  writeFiles(folder, files);
  git(folder, 'add', '--all');
  const env = { ...WITH_GIT, HOME: folder, GIT_AUTHOR_DATE: hour(at), GIT_COMMITTER_DATE: hour(at) };
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  execFileSync('git', [...identity, 'commit', '--quiet', '-m', message, ...options], { cwd: folder, env });
  return git(folder, 'rev-parse', 'HEAD').trim();
}

/** A home with a repository, in which sessions and commits are made at given hours. */
export function blameHome(home = scratchFolder()) {
  const shop = makeRepository(path.join(home, 'shop'));
  const session = (n, at, texts, options = {}) => {
    const store = claudeStore(n, texts, { cwd: shop, start: hour(at), ...options });
    writeFiles(home, store.files);
    return store;
  };
  const commit = (at, message, files = {}, ...options) => commitAt(shop, at, message, files, ...options);
  const refreshed = async () => {
    const history = openHistory(home, WITH_GIT);
    await history.refresher.refresh();
    const ofFile = (file, from?, to = from) =>
      history.blame({ file: path.join(shop, file), from, to }, { cwd: shop });
    return {
      history,
      ofFile,
      /** For each line, the ref of its session. */
      authors: (file) => ofFile(file).lines?.map(({ ref }) => ref),
      ofCommit: (name) => history.blame({ commit: name }, { cwd: shop }).sessions,
    };
  };
  return { home, shop, cart: path.join(shop, 'src/cart.ts'), session, commit, refreshed };
}
