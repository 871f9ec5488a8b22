// What the chat asks in dialogs: for the agent, and about what the next message carries.
import { RethreadError } from '../../../core/base/errors.ts';
import { spelledOut } from '../../../core/base/plain-text.ts';
import { renderPack } from '../../../core/context/pack.ts';
import { tokensOf } from '../../../core/context/tokens.ts';
import type { Intent } from '../../../core/continuity/plan.ts';
import { aboutTokens } from '../../../core/session/labels.ts';
import { faultIn } from '../../../live/chat/answers.ts';
import type { Answer, Consent, Field, Request } from '../../../live/chat/model.ts';
import type { FollowedChat } from '../../chat/followed-chat.ts';
import type { Client } from '../../client/client.ts';
import { switchContextItem } from '../../slash/context.ts';
import { planLines } from '../../terminal/plan-lines.ts';
import { chooseAttachment } from '../commands/attach.ts';
import { type Asker, choose, chooseMany, confirm, enter, tick } from '../commands/context.ts';
import type { Output } from './transcript.ts';

const NO_OR_YES = [
  { label: 'No', value: false },
  { label: 'Yes', value: true },
];

/** Null if it was left empty, and undefined if the user gave up. */
async function askOnce(asker: Asker, heading: readonly string[], field: Field) {
  const { label, type, description, isRequired, initial } = field;
  const lines = description ? [...heading, description] : [...heading];
  const options = field.options.map((option) => ({ ...option, detail: option.description }));
  const defaultFirst = <One extends { value: unknown }>(all: readonly One[]) =>
    all.toSorted((a, b) => Number(String(b.value) === initial[0]) - Number(String(a.value) === initial[0]));
  const ticked = options.filter(({ value }) => initial.includes(value));
  if (type === 'many')
    return (await chooseMany(asker, [...heading, label].join(' '), options, ticked))?.map(
      ({ value }) => value,
    );
  const skip = isRequired ? [] : [{ label: 'Skip', value: null }];
  if (type === 'one') return (await choose(asker, label, [...defaultFirst(options), ...skip], lines))?.value;
  if (type === 'boolean') return (await choose(asker, label, defaultFirst(NO_OR_YES), lines))?.value;
  const text = await enter(asker, type === 'number' ? `${label} (a number)` : label, initial[0] ?? '', lines);
  if (text === '') return null;
  return text !== undefined && type === 'number' ? Number(text) : text;
}

async function askField(asker: Asker, question: string, field: Field) {
  for (let heading = [question]; ;) {
    const value = await askOnce(asker, heading, field);
    const fault = value !== undefined && faultIn(field, value ?? undefined);
    if (!fault) return value;
    heading = [question, fault];
  }
}

export async function askRequest(asker: Asker, agentLabel: string, request: Request): Promise<Answer> {
  if (request.type === 'permission')
    return (
      (await choose(asker, `${agentLabel} asks permission`, request.options, [spelledOut(request.title)]))
        ?.value ?? null
    );
  const values: [string, string | number | boolean | string[]][] = [];
  for (const field of request.fields) {
    const value = await askField(asker, `${agentLabel} asks: ${request.title}`, field);
    if (value === undefined) return null;
    if (value !== null) values.push([field.name, value]);
  }
  if (
    request.fields.length === 0 &&
    !(await choose(asker, `${agentLabel} asks`, [{ label: 'Agree' }], [request.title]))
  )
    return null;
  return Object.fromEntries(values);
}

/** Resolves with the index of an offer, `'start-over'`, or undefined if the user gives up. */
export async function askConsent(asker: Asker, { offers, reason }: Consent) {
  const options = [
    ...offers.map((label, index) => ({ label, value: index })),
    { label: 'Start over without it', value: 'start-over' as const },
  ];
  return (await choose(asker, 'Your message was not sent', options, [reason]))?.value;
}

/** Shows the plan of a fork or handoff. Resolves with the intent that the user agrees to, if any. */
export async function askToFork(asker: Asker, client: Client, asked: Intent): Promise<Intent | undefined> {
  const intent = { ...asked, open: 'chat' } as const;
  const plan = await client.call('continuity.plan', intent);
  const { obstacle } = plan;
  if (!obstacle) return (await confirm(asker, `${plan.verb}?`, planLines(plan))) ? intent : undefined;
  const choices = obstacle.choices.filter(({ asksFolder }) => !asksFolder);
  if (choices.length === 0) throw new RethreadError('refused', obstacle.question);
  const choice = await choose(asker, 'Before it starts', choices, [obstacle.question]);
  return choice && askToFork(asker, client, choice.intent);
}

export async function pickEarlier(asker: Asker, { client, id }: FollowedChat): Promise<void> {
  const chosen = await chooseAttachment(
    asker,
    {
      select: (selection) => client.call('chat.previewEarlier', { id, selection }),
      list: () => client.call('chat.attachable', { id }),
    },
    ['/context shows their text.'],
  );
  if (chosen) await client.call('chat.selectEarlier', { id, selection: chosen.selection });
}

/** Switches items until it is closed. Gives their text, if that was asked for. */
export async function switchContext(asker: Asker, chat: FollowedChat): Promise<Output | undefined> {
  const { client, id, pack } = chat;
  for (let selected = 0; ;) {
    pack.reload();
    const [current, extras] = await Promise.all([pack.current(), client.call('chat.extras', { id })]);
    const items = [...(current?.items ?? []), ...extras];
    const title = `The next message carries ${aboutTokens(tokensOf(items))}`;
    const options = [
      ...items.map(({ isOn, label, problem, tokens }) => ({
        label: `${tick(isOn)} ${label}`,
        detail: problem ?? aboutTokens(tokens),
      })),
      { label: 'Show the text' },
    ];
    const lines = ['Enter switches an item. Esc closes.'];
    const answer = await asker.ask({
      kind: 'menu',
      title,
      lines,
      options,
      selected: Math.min(selected, items.length),
    });
    if (typeof answer !== 'number') return undefined;
    const item = items[(selected = answer)];
    if (!item) return { title, text: renderPack({ items }) };
    await switchContextItem(chat, item, !item.isOn);
  }
}
