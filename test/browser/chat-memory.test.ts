import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scripted } from '../support/chat.ts';
import { openChatPage } from './support/chat.ts';
import { showHistory } from './support/history.ts';
import { checkScreen } from './support/workbench.ts';

const agents = { scripted: scripted(), other: scripted() };
const pickerIn = (pane) => pane.getByRole('region', { name: 'Memory' });

test('after a change of agent the earlier messages are local history, and chosen ones can be attached', async () => {
  const { page, pane, say, sees, choose, button, restart } = await openChatPage({ agents });
  await say('one', 'You said “one”');
  await say('two', 'You said “two”');
  expect(await pickerIn(pane).count()).toBe(0);
  await choose('Agent', 'other');
  await sees('other cannot see these messages');
  await button('Last 2').click();
  await sees(/2 messages, about \d+ tokens/);
  await checkScreen(page, 'chat-memory');
  await button('Preview').click();
  const preview = await page.getByRole('dialog').innerText();
  expect([preview.includes('“one”'), preview.includes('“two”')]).toEqual([false, true]);
  await page.keyboard.press('Escape');

  await button('Pick…').click();
  await page.getByRole('checkbox', { name: 'You one', exact: true }).check();
  await checkScreen(page, 'chat-memory-pick');
  await page.getByRole('dialog').getByRole('button', { name: 'Attach' }).click();
  await say('three', 'and sent 3 of 4 earlier messages.');
  await sees('other sees only the earlier messages that you attached');
  expect(await pickerIn(pane).count()).toBe(0);

  await say('recall', 'I remember “three”.');
  expect(await pane.getByText('This is a new session').count()).toBe(0);
  await restart();
  await sees('Local history ends.');
});

test.each([
  ['always', 1, 1],
  ['never', 0, 0],
])('contextAttachVisibility %s', async (contextAttachVisibility, before, after) => {
  const { pane, say, sees, choose } = await openChatPage({ agents, contextAttachVisibility });
  await say('one', 'You said');
  expect(await pickerIn(pane).count()).toBe(before);
  await choose('Agent', 'other');
  await sees('Your message starts a new session.');
  expect(await pickerIn(pane).count()).toBe(after);
});

test('a model that needs a new session shows the picker, and going back loses nothing', async () => {
  const { pane, say, sees, choose, button } = await openChatPage({
    agents: { scripted: scripted('--without', 'model-change') },
  });
  await say('one', 'You said');
  await choose('Model', 'Thorough');
  await pickerIn(pane).waitFor();
  await button('Go back').click();
  await pickerIn(pane).waitFor({ state: 'detached' });
  await say('recall', 'I remember “one”. Model: brief.');
  await choose('Model', 'Thorough');
  await sees('could not be changed within the session');
  await say('recall', 'I remember nothing. Model: thorough.');
});

test('a session that the agent has lost goes on only as the user chooses', async () => {
  const { page, home, say, send, sees, button, message, restart } = await openChatPage();
  await say('one', 'You said');
  await restart();
  fs.rmSync(path.join(home, '.scripted-agent'), { recursive: true });
  await send('two');
  await sees('Your message was not sent.');
  expect(await message.inputValue()).toBe('two');
  await checkScreen(page, 'chat-consent');
  await button('Carry on in a new session that is given the conversation').click();
  await sees('You said “two”, and sent Handed over.');
});

test('"Fork from here" on a live reply opens a tab with the turns up to it', async () => {
  const { page, pane, say, sees } = await openChatPage();
  await say('one', 'You said “one”');
  await say('two', 'You said “two”');
  const reply = pane.getByRole('article').filter({ hasText: 'You said “one”' });
  await reply.hover();
  await reply.getByRole('button', { name: 'Fork from here' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Fork from here' }).click();
  await sees('is given the conversation above');
  await sees('You said “one”');
  expect(await page.getByRole('tab').count()).toBe(2);
  expect(await pane.getByText('You said “two”').count()).toBe(0);
  await say('three', 'and sent Handed over.');
  await sees('was given the conversation as text');
  await sees('Forked from');
});

test('a streaming reply is previewed as the agent’s own, Esc stops it, and the mode is set again', async () => {
  const { page, say, send, sees, choose, message, restart } = await openChatPage();
  await say('one', 'You said');
  await choose('Mode', 'auto');
  await send('slow');
  await sees('Count 1.');
  const { preview, button } = await showHistory(page);
  await preview.getByText('Count 1.').waitFor();
  expect(await preview.getByText('Local history').count()).toBe(0);
  await button('Close').click();
  await message.press('Escape');
  await sees('Stopped.');
  await restart();
  await say('recall', 'Mode: auto.');
});
