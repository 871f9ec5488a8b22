// A subagent's rollout may start with a copy of its parent's, stamped with the time of copying. Newer versions say
// where the copy ends. For older ones it is worked out here.
import { type JsonObject, object, string, time } from '../../base/json.ts';

export interface Replay {
  readonly spawnedAt: number;
  /** The time of the latest row of the copy. */
  lastAt: number;
  hasDatedTurns?: boolean;
}

/** The copy is written at once, so a pause this long ends it. */
const PAUSE_MS = 1000;

/** A version 7 UUID starts with the time at which it was made. */
export function timeOfId(id: unknown): number | undefined {
  const [, high, low] = /^([\da-f]{8})-([\da-f]{4})-7/.exec(string(id) ?? '') ?? [];
  return (high && parseInt(high + low, 16)) || undefined;
}

/** Whether the row still belongs to the copy. The subagent's own first turn began after it was spawned. */
export function isReplayed(row: JsonObject, replay: Replay): boolean {
  const { type, turn_id, started_at } = object(row.payload);
  if (type === 'task_started' || row.type === 'turn_context') {
    const made = timeOfId(turn_id);
    const started = time(started_at);
    replay.hasDatedTurns ||= (made ?? started) !== undefined;
    // `started_at` is in whole seconds.
    if (made === undefined ? (started ?? 0) + 1000 > replay.spawnedAt : made >= replay.spawnedAt)
      return false;
  }
  const at = time(row.timestamp) ?? 0;
  if (!replay.hasDatedTurns && at >= replay.lastAt + PAUSE_MS) return false;
  replay.lastAt = Math.max(replay.lastAt, at);
  return true;
}
