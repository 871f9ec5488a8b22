import { RethreadError } from '../../core/base/errors.ts';
import { asTitle, type Message, textOf } from '../../core/session/model.ts';
import type { Chat } from './chat.ts';
import { countOf } from './conversation.ts';
import type { ChatServices } from './services.ts';

const promptOf = (message?: Message) =>
  message?.role === 'user' ? asTitle(textOf(message.parts)) : undefined;

/** The session and message that a tab shows at this index. A live reply stands for its whole turn. */
export async function placeOf(
  { transcripts, catchUp }: ChatServices,
  chat: Chat,
  index: number,
): Promise<{ ref: string; at: string }> {
  const { local, remembered } = chat.earlier;
  const idAt = (ref: string, at: number) => transcripts.get({ ref }).transcript.items[at]?.id;
  let rest = index;
  for (const { ref, count } of [...local, ...remembered]) {
    const at = rest < count ? idAt(ref, rest) : undefined;
    if (at) return { ref, at };
    rest -= count;
  }

  // The agent has ids of its own for the live messages, so their turn is found by its prompt.
  await catchUp();
  const { ref = '' } = chat.tab.setup;
  const { items } = transcripts.get({ ref }).transcript;
  const live = chat.conversation.live.slice(0, rest + 1);
  const prompt = promptOf(live.findLast(({ role }) => role === 'user'));
  const repeats = live.filter((message) => promptOf(message) === prompt).length;
  const from = countOf(remembered.filter((prefix) => prefix.ref === ref));
  const start = items.flatMap((item, at) => (at >= from && item.prompt === prompt ? at : []))[repeats - 1];
  if (start === undefined) throw new RethreadError('not-found', 'The agent has not recorded this turn.');
  const next = items.findIndex((item, at) => at > start && item.isPrompt);
  const turn = items.slice(start, next < 0 ? undefined : next);
  const reply = live.at(-1)?.role === 'user' ? undefined : turn.findLast((item) => item.role === 'assistant');
  return { ref, at: (reply ?? turn[0])?.id ?? '' };
}
