import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

export const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

/** A process that prints something once it is ready, and lives until it is killed or the test ends. */
export async function liveProcess([program, ...args] = ['/bin/sh', '-c', 'echo; read line'], cwd?) {
  const child = spawn(program, args, { cwd, env: {} });
  const ended = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await ended;
  };
  onTestFinished(kill);
  await once(child.stdout, 'data');
  return { pid: child.pid, kill };
}

/** The note that a Claude Code process keeps of its session. */
export const claudeNote = ({ id }, pid, status, more = {}) => ({
  [`.claude/sessions/${pid}.json`]: { pid, sessionId: id, status, ...more },
});

/** Makes a Claude Code session's last reply an error of the API. */
export function endingInError(store) {
  const last = store.rows.at(-1);
  Object.assign(last, { isApiErrorMessage: true, message: { ...last.message, model: '<synthetic>' } });
  return store;
}
