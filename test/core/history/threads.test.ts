import { expect, test } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { foundIds, historyOf, openHistory, saidIn } from '../../support/history.ts';
import { scratchHome } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

test.each([false, true])(
  'threads that share hundreds of sources index and keep each once (the caller among them: %s)',
  async (mayBlock) => {
    const stores = Array.from({ length: 200 }, (_, n) =>
      claudeStore(
        n + 1,
        [`Frage ${n} über 日本`, claudeCall('c', 'Bash', {}), claudeResult('c', `output${n}x`), 'Done'],
        {
          cwd: `/home/dev/größe-${n % 3}`,
        },
      ),
    );
    const threaded = openHistory(scratchHome(Object.assign({}, ...stores.map((store) => store.files))));
    const stages = new Set();
    await threaded.refresher.refresh({ mayBlock, onProgress: ({ stage }) => stages.add(stage) });
    const { history: alone } = await historyOf(stores.slice(0, 20));

    expect(stages).toContain('conversation');
    expect(threaded.refresher.isComplete).toBe(true);
    expect(storageOf(threaded).library.listOriginals()).toHaveLength(200);
    for (const [n, { id }] of stores.entries()) expect(foundIds(threaded, `output${n}x`)).toEqual([id]);
    for (const { ref } of stores.slice(0, 20)) {
      expect(threaded.session(ref)).toEqual(alone.session(ref));
      expect(saidIn(threaded, ref)).toEqual(saidIn(alone, ref));
    }
  },
);
