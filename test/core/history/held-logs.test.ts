import { setImmediate as nextTurn } from 'node:timers/promises';
import v8 from 'node:v8';
import vm from 'node:vm';
import { expect, test, vi } from 'vitest';
import { historyOf, SETTINGS } from '../../support/history.ts';
import { codexStore } from '../../support/stores/codex.ts';

const unpacked = vi.hoisted((): WeakRef<Buffer>[] => []);

vi.mock('../../../src/core/agents/toolkit/zstd.ts', () => ({
  unzstd(data: Buffer) {
    const log = Buffer.from(data);
    unpacked.push(new WeakRef(log));
    return log;
  },
}));

test('an open transcript does not hold a log that was unpacked for a page', async () => {
  const { file, rows, ref } = codexStore(1, ['Rename the ledger', 'Renamed it.']);
  const { history } = await historyOf([], {
    [`${file}.zst`]: rows,
    [SETTINGS]: JSON.stringify({ session: { autoSave: false } }),
  });
  const transcript = history.transcript(ref);
  unpacked.length = 0;
  expect(transcript.slice()).toHaveLength(2);

  await nextTurn();
  v8.setFlagsFromString('--expose-gc');
  vm.runInNewContext('gc()');
  expect(unpacked.map((log) => log.deref()?.length)).toEqual([undefined]);
  expect(transcript.slice()).toHaveLength(2);
});
