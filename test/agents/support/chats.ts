import { openChat } from '../../support/chat.ts';
import { serverIn } from '../../support/server.ts';
import { openSandbox } from './sandbox.ts';
import { SETUPS } from './setups.ts';

/** A sandbox with a server, and a new chat with this agent. */
export async function chatWith(name) {
  const sandbox = await openSandbox(name);
  const server = serverIn(sandbox.home, { env: sandbox.env, cwd: sandbox.project });
  const chat = await openChat(await server.connect(), sandbox.project, { profile: SETUPS[name].agent });
  return { ...sandbox, server, chat };
}

/** Sends a message, and allows whatever the agent asks for. */
export async function sayAndAllow(chat, text) {
  const allowing = setInterval(() => {
    for (const { id, options } of chat.view.requests)
      void chat.call('answer', { request: id, answer: options.find(({ isSuggested }) => isSuggested).value });
  }, 50);
  await chat.say(text).finally(() => clearInterval(allowing));
}

export const textIn = (turns) => turns.map(({ text }) => text).join('\n');
