import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { openSandbox } from './sandbox.ts';
import { SETUPS, type SetupName } from './setups.ts';

/** The agents that Rethread writes sessions for. */
export const WRITABLE: SetupName[] = ['claude', 'codex', 'gemini', 'opencode', 'opencode2', 'copilot', 'pi'];

export const FIRST = { prompt: 'Why is the walrus late?', reply: 'The tide held it up.' };
export const LATER = { prompt: 'Where is the narwhal?', reply: 'Under the ice.' };
export const NEXT = { prompt: 'And the penguin?', reply: 'It walked.' };
// Computed by the shell, so that only a command that really ran can produce it.
export const TOOL = { command: 'echo tide-$((6*7))', output: 'tide-42' };

/** A sandbox with one session, in which the first agent ran a command and answered. */
export async function withSession(name: SetupName, ...others: SetupName[]) {
  const sandbox = await openSandbox(name, ...others);
  await sandbox.makeSession(name, FIRST.prompt, { call: SETUPS[name].shell(TOOL.command) }, FIRST.reply);
  await sandbox.killAll();
  await sandbox.rethread('refresh');
  const { sessions } = await sandbox.rethread('list');
  expect(sessions).toHaveLength(1);
  return { sandbox, ref: sessions[0].ref, id: sessions[0].id };
}

/** Which of the known texts the model was sent, with the role that each came in, in order. */
export function heard(turns) {
  const marks = [FIRST, LATER, NEXT].flatMap(({ prompt, reply }) => [prompt, reply]).concat(TOOL.output);
  return turns.flatMap(({ role, text }) =>
    marks
      .filter((mark) => text.includes(mark))
      .sort((a, b) => text.indexOf(a) - text.indexOf(b))
      .map((mark) => `${role}: ${mark}`),
  );
}

/** Waits until the agent shows the earlier reply, sends the next prompt, and gives what the model was sent. */
export async function goOn(sandbox, name: SetupName, terminal, { prompt, reply } = NEXT) {
  // Not the plan's recap. Gemini CLI takes a prompt before it has loaded the session.
  const isShown = (screen) => screen.replace(/Last reply: .*/, '').includes(FIRST.reply);
  await terminal.waitFor(isShown, 120_000);
  return sandbox.converse(name, terminal, prompt, reply);
}

/** The first exchange with its real tool call, then the next prompt, and nothing else. */
export const WHOLE_MEMORY = [
  `user: ${FIRST.prompt}`,
  `tool: ${TOOL.output}`,
  `assistant: ${FIRST.reply}`,
  `user: ${NEXT.prompt}`,
];

/** The agent's files that have the session's id, or the start of it, in their path. */
export const filesOf = (home: string, id: string) =>
  fs
    .readdirSync(home, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.includes(id.slice(0, 8)) && name.endsWith('.jsonl') && !name.includes('rethread/'))
    .map((name) => path.join(home, name));
