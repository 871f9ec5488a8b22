// What the scripted agent does with a prompt. Its first word picks the script, with or without a slash.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentContext, RequestError, type SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import { object } from '../../core/base/json.ts';
import { splitContext } from '../../core/session/attached-context.ts';
import { asTitle, textOf } from '../../core/session/model.ts';
import type { ScriptedSession } from './sessions.ts';

export interface Run {
  readonly session: ScriptedSession;
  readonly client: AgentContext;
  readonly settings: Readonly<Record<string, string>>;
  readonly isReadOnly: boolean;
  readonly images: number;
  readonly servers: readonly string[];
  send(update: SessionUpdate): Promise<void>;
  /** Streams a word at a time. */
  say(text: string, pauseMs?: number): Promise<void>;
}

const partsOf = (prompt: string) => splitContext({ type: 'text', text: prompt });

const NOTE = { name: 'scripted-note.md', text: '# Note\n\nWritten by the scripted agent.\n' };

async function write(run: Run): Promise<void> {
  if (run.isReadOnly) return run.say('This is a Chat, so I have no tool that writes.');
  const { session, client } = run;
  const plan = (status: 'in_progress' | 'completed') =>
    run.send({
      sessionUpdate: 'plan',
      entries: [
        { content: 'Look at the folder', priority: 'medium', status: 'completed' },
        { content: `Write ${NOTE.name}`, priority: 'medium', status },
      ],
    });
  await run.send({
    sessionUpdate: 'agent_thought_chunk',
    content: { type: 'text', text: 'First see what is there.' },
  });
  const listing = { type: 'text', text: fs.readdirSync(session.cwd).join('\n') } as const;
  await run.send({
    sessionUpdate: 'tool_call',
    toolCallId: `list-${session.turns.length}`,
    title: 'List',
    status: 'completed',
    rawInput: { pattern: '*' },
    content: [{ type: 'content', content: listing }],
  });
  await plan('in_progress');
  const file = path.join(session.cwd, NOTE.name);
  const toolCallId = `write-${session.turns.length}`;
  const content = [{ type: 'diff', path: NOTE.name, newText: NOTE.text } as const];
  await run.send({
    sessionUpdate: 'tool_call',
    toolCallId,
    title: 'Write',
    kind: 'edit',
    rawInput: { path: NOTE.name },
    content,
  });
  const options = [
    { optionId: 'allow', name: 'Allow', kind: 'allow_once' } as const,
    { optionId: 'reject', name: 'Reject', kind: 'reject_once' } as const,
  ];
  const ask = () =>
    client.request('session/request_permission', {
      sessionId: session.sessionId,
      toolCall: { toolCallId },
      options,
    });
  const answer = run.settings.mode === 'auto' ? undefined : object(object(await ask()).outcome);
  const isAllowed = !answer || (answer.outcome === 'selected' && answer.optionId === 'allow');
  if (isAllowed) fs.writeFileSync(file, NOTE.text);
  await run.send({
    sessionUpdate: 'tool_call_update',
    toolCallId,
    status: isAllowed ? 'completed' : 'failed',
  });
  if (isAllowed) await plan('completed');
  await run.say(isAllowed ? `I wrote \`${NOTE.name}\`.` : 'I left the folder as it was.');
}

async function ask(run: Run): Promise<void> {
  const answer = await run.client.request('elicitation/create', {
    mode: 'form',
    sessionId: run.session.sessionId,
    message: 'Where should the data go?',
    requestedSchema: {
      type: 'object',
      properties: {
        database: { type: 'string', title: 'Database', enum: ['SQLite', 'PostgreSQL'] },
        remark: { type: 'string', title: 'Anything else' },
      },
      required: ['database'],
    },
  });
  const values = Object.values(object(object(answer).content));
  await run.say(answer.action === 'accept' ? `You answered: ${values.join(', ')}.` : 'You did not answer.');
}

function recall({ session, settings, servers, ...run }: Run): Promise<void> {
  const earlier = session.turns.slice(0, -1).map(({ prompt }) => `“${asTitle(textOf(partsOf(prompt)))}”`);
  const memory = earlier.length > 0 ? `I remember ${earlier.join(', ')}.` : 'I remember nothing.';
  return run.say(
    `${memory} Model: ${settings.model}. Mode: ${settings.mode}. Tool servers: ${servers.join(', ') || 'none'}.`,
  );
}

async function slow(run: Run): Promise<void> {
  for (let count = 1; count <= 600; count++) await run.say(`Count ${count}. `, 100);
}

async function fail(run: Run): Promise<void> {
  await run.say('This run is going to fail.');
  throw RequestError.internalError(undefined, 'the script ends in a failure');
}

async function crash(run: Run): Promise<void> {
  await run.say('This process is going to end.');
  await sleep(50);
  process.exit(3);
}

export const SCRIPTS = [
  { name: 'write', description: 'Plan, use tools and ask to write a file', run: write },
  { name: 'ask', description: 'Ask you a question', run: ask },
  { name: 'recall', description: 'Say what the agent remembers', run: recall },
  { name: 'slow', description: 'Count for two minutes, or until stopped', run: slow },
  { name: 'fail', description: 'End the run with an error', run: fail },
  { name: 'crash', description: 'End the agent in mid-reply', run: crash },
];

export async function runScript(run: Run, prompt: string): Promise<void> {
  const parts = partsOf(prompt);
  const typed = textOf(parts);
  const script = SCRIPTS.find(({ name }) => name === /^\/?(\w+)/.exec(typed)?.[1]?.toLowerCase());
  if (script) return script.run(run);
  const attached = [
    ...parts.flatMap((part) => (part.type === 'context' ? [part.label] : [])),
    ...Array<string>(run.images).fill('an image'),
  ];
  await run.say(
    `You said “${asTitle(typed)}”${attached.length > 0 ? `, and sent ${attached.join(', ')}` : ''}.`,
  );
  if (run.session.turns.length > 1) return;
  await run.say(
    `\n\nI am **scripted**: there is no model here. Try ${SCRIPTS.map(({ name }) => `\`${name}\``).join(', ')}.`,
  );
  run.session.title = `About ${asTitle(typed)}`;
  await run.send({ sessionUpdate: 'session_info_update', title: run.session.title });
}
