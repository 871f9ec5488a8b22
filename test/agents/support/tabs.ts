import { expect, vi } from 'vitest';
import { SETUPS } from './setups.ts';

const PATIENCE = 90_000;

const shows = (keyboard, text, timeout = PATIENCE) =>
  expect.poll(keyboard.screen, { timeout, interval: 200 }).toMatch(text);

/** Returns when the model has the prompt. */
export async function sendIn(model, keyboard, prompt) {
  // An agent that is still starting discards input, and the screen may yet be the one from before the restart.
  for (let tries = 15; ; tries--) {
    await keyboard.paste(prompt);
    try {
      await shows(keyboard, prompt, 6000);
      break;
    } catch (error) {
      if (tries === 0) throw error;
      await keyboard.clearLine();
    }
  }
  await vi.waitFor(
    async () => {
      if (model.received(prompt)) return;
      await keyboard.enter();
      throw new Error(`The prompt was not sent:\n${await keyboard.screen()}`);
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
