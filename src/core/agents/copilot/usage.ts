import { type JsonObject, number, object, objects, string } from '../../base/json.ts';
import type { Tokens } from '../../session/model.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';

export interface UsageState {
  hasUsageRecords?: boolean;
  /** The totals of the last shutdown. */
  counted?: Tokens;
}

function sum(usages: readonly JsonObject[]): Tokens {
  const total = (key: string) => usages.reduce((count, usage) => count + (number(usage[key]) ?? 0), 0);
  const [cacheRead, cacheWrite] = [total('cacheReadTokens'), total('cacheWriteTokens')];
  const input = Math.max(0, total('inputTokens') - cacheRead - cacheWrite);
  return { input, output: total('outputTokens'), cacheRead, cacheWrite };
}

/** Totals run on over resumes and forks. Where one has fallen, that run counted from zero. */
function growth(now: Tokens, before: Tokens): Tokens {
  const added = {
    input: now.input - before.input,
    output: now.output - before.output,
    cacheRead: now.cacheRead - before.cacheRead,
    cacheWrite: now.cacheWrite - before.cacheWrite,
  };
  return Object.values(added).some((count) => count < 0) ? now : added;
}

/** Newer versions record each request but a compaction's; older ones only totals, at shutdown. */
export function readUsage(type: unknown, data: JsonObject, state: UsageState, out: EntryWriter): void {
  if (type === 'session.usage_record') {
    const usage = object(data.usage);
    state.hasUsageRecords = true;
    out.usage({ ...sum([usage]), key: string(object(usage.accounting).usageId) });
  } else if (type === 'session.compaction_complete' && state.hasUsageRecords) {
    out.usage(sum([object(data.compactionTokensUsed)]));
  } else if (type === 'session.shutdown' && !state.hasUsageRecords) {
    const models = objects(Object.values(object(data.modelMetrics)));
    if (models.length === 0) return;
    const totals = sum(models.map((model) => object(model.usage)));
    out.usage(state.counted ? growth(totals, state.counted) : totals);
    state.counted = totals;
  }
}
