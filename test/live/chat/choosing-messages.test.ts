import { expect, test } from 'vitest';
import { startChat } from '../../support/chat.ts';

test('the messages to choose from follow the conversation, across a restart too', async () => {
  const { chat, restart } = await startChat();
  const prompts = async (tab) =>
    (await tab.call('attachable')).filter(({ role }) => role === 'user').map(({ preview }) => preview);
  await chat.say('one');
  expect(await prompts(chat)).toEqual(['one']);
  await chat.say('two');
  expect(await prompts(chat)).toEqual(['one', 'two']);

  const again = await restart();
  await again.until({ earlierCount: 4 });
  await again.say('three');
  expect(await prompts(again)).toEqual(['one', 'two', 'three']);
});
