import { expectedStores } from '../agents/stores.ts';
import { RethreadError } from '../base/errors.ts';
import { isWithin, realPath } from '../base/paths.ts';
import { isMissingOrEmpty, relocateStore } from '../ingest/moved-stores.ts';
import { type History, storageOf } from './history.ts';

/**
 * Stops looking for the stores in a folder that is gone for good, and returns their folders. Their sessions stay,
 * as ones that the agent no longer has, and are put back into the agent's present store.
 */
export async function forgetStores(history: History, folder: string): Promise<string[]> {
  const storage = storageOf(history);
  const named = storage.library
    .stores()
    .filter(({ root, isForgotten }) => !isForgotten && isWithin(root, folder));
  const gone = named.filter(({ root }) => isMissingOrEmpty(root));
  if (named.length === 0)
    throw new RethreadError('not-found', `No store is known in ${folder}. "rethread doctor" lists them.`);
  if (gone.length === 0)
    throw new RethreadError(
      'refused',
      `${folder} is still there. Only a store that is missing or empty can be forgotten.`,
    );
  const usual = expectedStores(history.profiles, history.env).filter(
    ({ agent, profile }) => agent === profile,
  );
  await storage.locks.both(() => {
    for (const store of gone) {
      const { root, profile, env } =
        usual.find((one) => one.agent === store.agent && one.format === store.format) ?? store;
      relocateStore(storage, store, { root: realPath(root), profile, env, isForgotten: true });
    }
  });
  await history.refresher.refresh();
  return [...new Set(gone.map(({ root }) => root))];
}
