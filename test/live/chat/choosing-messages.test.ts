import { expect, test } from 'vitest';
import { OpenTranscripts } from '../../../src/core/history/open-transcripts.ts';
import { Conversation } from '../../../src/live/chat/conversation.ts';
import { startChat } from '../../support/chat.ts';
import { historyOf } from '../../support/history.ts';
import { writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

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

test('each message to choose from has its own text after an earlier session has become shorter', async () => {
  const store = claudeStore(1, ['One?', 'One.', 'Two?', 'Two.']);
  const { home, history } = await historyOf([store]);
  const conversation = new Conversation(new OpenTranscripts(history));
  const setup = { local: [], dropped: [], ref: store.ref };
  conversation.freeze(conversation.earlier(setup), setup);
  conversation.show({ id: 'a', role: 'user', parts: [{ type: 'text', text: 'Three?' }] });
  conversation.show({ id: 'b', role: 'assistant', parts: [{ type: 'text', text: 'Three.' }] });
  writeFiles(home, claudeStore(1, ['One?', 'One.']).files);
  await history.refresher.refresh();
  const turns = conversation.turns(conversation.earlier(setup));
  expect(turns.map(({ text }) => text)).toEqual(['One?', 'One.', 'Three?', 'Three.']);
});
