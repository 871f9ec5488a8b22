import { once } from 'node:events';
import * as z from 'zod';
import { canChat } from '../../../core/agents/profiles.ts';
import { switchItems } from '../../../core/context/choices.ts';
import { listAttachable, selectAttachment } from '../../../core/continuity/attach.ts';
import { listFiles } from '../../../core/project/repository/files.ts';
import { findOccurrences } from '../../../core/session/occurrences.ts';
import { follow } from '../../../live/changes.ts';
import { describeAgent } from '../../../live/chat/acp/launch.ts';
import type { Chat } from '../../../live/chat/chat.ts';
import { choose, chooseAgent, chooseKind, startOver, takeOffer } from '../../../live/chat/choosing.ts';
import { extrasOf } from '../../../live/chat/extras.ts';
import { leaveChat } from '../../../live/chat/leaving.ts';
import { followPack } from '../../../live/chat/pack.ts';
import { watchInstalled } from '../../../live/installed-programs.ts';
import { call, type Context, stream, watch } from '../route.ts';
import { Quote } from './transcript.ts';

const text = z.string();
const index = z.int().min(0);
/** Every chat is named by its tab. */
const Tab = z.object({ id: text });
const Selection = z.union([
  z.enum(['none', 'last-2', 'last-10', 'all']),
  z.object({ picked: z.array(text).readonly() }),
]);
const Answer = z.union([
  text,
  z.record(text, z.union([text, z.number(), z.boolean(), z.array(text)])),
  z.null(),
]);
const Pack = z.array(z.object({ label: text, text })).readonly();

const chatOf = ({ id }: { id: string }, { chats, caller }: Context): Chat => chats.get(id, caller.env);

export const chatRoutes = {
  'chat.agents': call(z.void(), (_, { chats, caller }) => chats.agents(caller.env)),

  'chat.watchAgents': watch(z.void(), (_, { history, watcher, caller, signal }) => {
    const agents = watchInstalled(history, caller.env, signal, (profile) =>
      canChat(profile) ? [describeAgent(profile, caller.env)] : [],
    );
    return follow([watcher.changes, agents.changes], () => agents.read().flat(), signal);
  }),

  'chat.watch': watch(Tab, ({ id }, { chats, caller, signal }) => chats.watch(id, caller.env, signal)),

  /** A terminal holds this open, so that it is tidied up after however it ends. */
  'chat.visit': stream(Tab, async function* (input, context) {
    const chat = chatOf(input, context);
    const ended = once(context.signal, 'abort');
    yield null;
    await ended;
    await leaveChat(context.workspaces, chat);
  }),

  /** Of the messages before the live ones. */
  'chat.page': call(Tab.extend({ start: index, end: index }), (input, context) =>
    chatOf(input, context).earlierMessages.slice(input.start, input.end),
  ),

  'chat.runs': call(Tab, (input, context) => {
    const { conversation, earlier } = chatOf(input, context);
    return conversation.toolRuns(earlier);
  }),

  /** Where the tab shows a search hit of its session. Null if it does not. */
  'chat.locate': call(Tab.extend({ messageId: text, quote: Quote.optional() }), (input, context) => {
    const { conversation, earlier, tab } = chatOf(input, context);
    return conversation.locate(earlier, tab.placed.tab.ref ?? '', input.messageId, input.quote);
  }),

  'chat.find': stream(Tab.extend({ text: text.min(1) }), async function* (input, context) {
    yield await findOccurrences(chatOf(input, context).allMessages, input.text, context.signal);
  }),

  /** False if nothing was sent. The chat then shows why. */
  'chat.send': call(Tab.extend({ text, pack: Pack.optional() }), (input, context) =>
    chatOf(input, context).send(input, context.caller),
  ),

  'chat.stop': call(Tab, (input, context) => chatOf(input, context).stop()),

  'chat.answer': call(Tab.extend({ request: text, answer: Answer }), (input, context) =>
    chatOf(input, context).requests.answer(input.request, input.answer),
  ),

  'chat.chooseAgent': call(Tab.extend({ profile: text }), (input, context) =>
    chooseAgent(context.history, chatOf(input, context), input.profile),
  ),

  'chat.chooseKind': call(Tab.extend({ kind: z.enum(['chat', 'agent']) }), (input, context) =>
    chooseKind(context.history, chatOf(input, context), input.kind),
  ),

  'chat.choose': call(Tab.extend({ choice: text, value: text }), (input, context) =>
    choose(context.history, chatOf(input, context), input.choice, input.value),
  ),

  'chat.startOver': call(Tab.extend({ startsOver: z.boolean().default(true) }), (input, context) =>
    startOver(chatOf(input, context), input.startsOver),
  ),

  /** False if the offer met another obstacle, which the chat then shows. */
  'chat.takeOffer': call(Tab.extend({ index }), (input, context) =>
    takeOffer(context.history.seenBy(context.caller), chatOf(input, context), input.index),
  ),

  'chat.placeOf': call(Tab.extend({ index }), (input, { chats, caller }) =>
    chats.placeOf(input.id, input.index, caller.env),
  ),

  'chat.attachable': call(Tab, (input, context) => listAttachable(chatOf(input, context).turns())),

  'chat.previewEarlier': call(Tab.extend({ selection: Selection }), (input, context) =>
    selectAttachment(chatOf(input, context).turns(), input.selection),
  ),

  'chat.selectEarlier': call(Tab.extend({ selection: Selection }), (input, context) =>
    chatOf(input, context).tab.update({ selection: input.selection }),
  ),

  'chat.pack': watch(Tab, (input, context) => {
    const { cwd, ref } = chatOf(input, context).tab.setup;
    return followPack(context.history, context.watcher.changes, { cwd, ref }, context.signal);
  }),

  'chat.extras': call(Tab, (input, context) => extrasOf(chatOf(input, context))),

  'chat.switchPackItem': call(Tab.extend({ item: text, isOn: z.boolean() }), (input, context) => {
    switchItems(context.history, chatOf(input, context).tab.setup.cwd, [[input.item, input.isOn]]);
    context.watcher.changes.notify();
  }),

  'chat.files': call(Tab, async (input, context) => [
    ...(await listFiles(chatOf(input, context).tab.setup.cwd, context.caller.env)),
  ]),

  'chat.attach': call(Tab.extend({ path: text.min(1) }), (input, context) => {
    const { tab } = chatOf(input, context);
    tab.attach(tab.outbox.addFile(tab.setup.cwd, input.path));
  }),

  'chat.upload': call(Tab.extend({ name: text.min(1), data: text }), (input, context) => {
    const { tab } = chatOf(input, context);
    tab.attach(tab.outbox.addUpload(input.name, Buffer.from(input.data, 'base64')));
  }),

  'chat.detach': call(Tab.extend({ attachment: text }), (input, context) =>
    chatOf(input, context).tab.detach([input.attachment]),
  ),
};
