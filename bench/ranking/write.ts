import { claudeWriter } from '../corpus/claude.ts';
import { codexWriter } from '../corpus/codex.ts';
import { createRandom } from '../corpus/random.ts';
import { Recording } from '../corpus/recording.ts';
import { SESSIONS } from './sessions.ts';

/** These sessions call no tools. */
const NO_FILLER = { words: () => '', source: () => '' };

/** Gives each session's id by its name. Agents and dates are drawn at random, so they favour no answer. */
export function writeSessions(home: string): Map<string, string> {
  const random = createRandom(1);
  const ids = new Map<string, string>();
  for (const [name, turns] of Object.entries(SESSIONS)) {
    const [id, agent] = [random.uuid(), random.chance(0.7) ? 'claude' : 'codex'] as const;
    const startedAt = Date.UTC(2026, 0, 1) + random.int(0, 200 * 86_400) * 1000;
    const recording = new Recording(
      home,
      { id, agent, cwd: '/home/dev/code/shop', branch: 'main', startedAt },
      random,
    );
    const writer = agent === 'claude' ? claudeWriter(recording, NO_FILLER) : codexWriter(recording);
    turns.forEach((text, at) => (at % 2 === 0 ? writer.user(text) : writer.say(text, true)));
    recording.close();
    ids.set(name, id);
  }
  return ids;
}
