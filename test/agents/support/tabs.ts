import { expect, vi } from 'vitest';
import { SETUPS } from './setups.ts';

const PATIENCE = 90_000;

const shows = (keyboard, text) =>
  expect.poll(keyboard.screen, { timeout: PATIENCE, interval: 200 }).toMatch(text);

/** Returns when the model has the prompt. */
export async function sendIn(model, keyboard, prompt) {
  await keyboard.paste(prompt);
  await vi.waitFor(
    async () => {
      if (model.received(prompt)) return;
      const screen = await keyboard.screen();
      if (screen.includes(prompt)) await keyboard.enter();
      // An agent that is still starting discards input, even after it was echoed.
      else await keyboard.clearLine().then(() => keyboard.paste(prompt));
      throw new Error(`The prompt was not sent:\n${screen}`);
    },
    { timeout: PATIENCE, interval: 1500 },
  );
}

/** Sends a prompt to an agent in a tab, waits for the reply, and gives the conversation that the model was sent. */
export async function promptIn(model, name, keyboard, prompt) {
  const reply = `Answer ${model.requests.length}.`;
  model.script(prompt, reply);
  await shows(keyboard, SETUPS[name].ready);
  await sendIn(model, keyboard, prompt);
  await shows(keyboard, reply);
  return JSON.stringify(model.conversationAt(prompt).filter(({ role }) => role !== 'system'));
}
