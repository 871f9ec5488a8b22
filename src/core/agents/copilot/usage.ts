import { type JsonObject, number, object, string, time } from '../../base/json.ts';
import type { Tokens } from '../../session/model.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';

export interface UsageState {
  model?: string;
  hasUsageRecords?: boolean;
  /** The totals of the last shutdown, by model. */
  counted?: [model: string, tokens: Tokens][];
  /** The output that this run's replies have counted, which its totals hold too. */
  replyOutput?: number;
  /** The key under which the reply of the current request was counted. */
  replyKey?: string;
}

function tokensOf(usage: JsonObject): Tokens {
  const count = (key: string) => number(usage[key]) ?? 0;
  const [cacheRead, cacheWrite] = [count('cacheReadTokens'), count('cacheWriteTokens')];
  const input = Math.max(0, count('inputTokens') - cacheRead - cacheWrite);
  return { input, output: count('outputTokens'), cacheRead, cacheWrite };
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

function readTotals(metrics: JsonObject, at: number | undefined, state: UsageState, out: EntryWriter): void {
  const counted = new Map(state.counted);
  let unmatched = state.replyOutput ?? 0;
  for (const [model, metric] of Object.entries(metrics)) {
    const [totals, before] = [tokensOf(object(object(metric).usage)), counted.get(model)];
    const added = before ? growth(totals, before) : totals;
    const known = Math.min(unmatched, added.output);
    unmatched -= known;
    out.usage({ ...added, output: added.output - known, model, time: at, isTotal: true });
    counted.set(model, totals);
  }
  state.counted = [...counted];
  state.replyOutput = unmatched;
}

/**
 * Newer versions record each request but a compaction's. Older ones record a reply's output, and the rest only as
 * totals at shutdown, which a session that is killed or still open lacks.
 */
export function readUsage(event: JsonObject, state: UsageState, out: EntryWriter): void {
  const { type } = event;
  const data = object(event.data);
  const request = (usage: JsonObject) => ({
    model: string(usage.model) ?? state.model,
    time: time(event.timestamp),
  });
  if (type === 'session.usage_record') {
    const usage = object(data.usage);
    const key = state.replyKey ?? string(object(usage.accounting).usageId);
    state.hasUsageRecords = true;
    state.replyKey = undefined;
    out.usage({ ...tokensOf(usage), ...request(usage), key });
  } else if (state.hasUsageRecords) {
    const usage = object(data.compactionTokensUsed);
    if (type === 'session.compaction_complete') out.usage({ ...tokensOf(usage), ...request(usage) });
  } else if (type === 'assistant.message' && number(data.outputTokens)) {
    state.replyKey = string(event.id);
    state.replyOutput = (state.replyOutput ?? 0) + (number(data.outputTokens) ?? 0);
    out.usage({ output: number(data.outputTokens), ...request(data), key: state.replyKey });
  } else if (type === 'session.shutdown') {
    readTotals(object(data.modelMetrics), time(event.timestamp), state, out);
  } else if (type === 'session.resume') {
    state.replyOutput = 0;
  } else if (type === 'user.message' || type === 'assistant.turn_start') {
    state.replyKey = undefined;
  }
}
