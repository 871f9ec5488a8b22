// An ACP agent with scripts in place of a model, so that the chat can be tried without an account.
import fs from 'node:fs';
import path from 'node:path';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import * as acp from '@agentclientprotocol/sdk/unstable';
import { homeOf } from '../../core/base/places.ts';
import { type Run, runScript, SCRIPTS } from './scripts.ts';
import { type ScriptedSession, Sessions } from './sessions.ts';

const { values: flags } = parseArgs({
  options: {
    /** An ability that it is not to have: resume, load, fork, list or model-change. */
    without: { type: 'string', multiple: true, default: [] },
    'read-only': { type: 'boolean', default: false },
    'signed-out': { type: 'boolean', default: false },
    /** Until this file is in its folder, it opens a session but asks for a sign-in at the prompt. */
    'sign-in-file': { type: 'string' },
  },
});

const PAGE = 2;
const WORD_MS = 12;
const CHOICES = [
  { id: 'model', name: 'Model', values: ['brief', 'thorough'] },
  { id: 'mode', name: 'Mode', values: ['ask', 'auto'] },
];

const has = (ability: string) => !flags.without.includes(ability);
const sessions = new Sessions(path.join(homeOf(process.env), '.scripted-agent'));
/** Like some real agents, it forgets these when it ends. */
const settings: Record<string, string> = { model: 'brief', mode: 'ask' };
let current: { session: ScriptedSession; servers: string[] } | undefined;
let running = new AbortController();

const configOptions = (): acp.SessionConfigOption[] =>
  CHOICES.map(({ id, name, values }) => ({
    type: 'select',
    id,
    name,
    category: id,
    currentValue: settings[id] ?? '',
    options: values.map((value) => ({ value, name: value.replace(/^./, (first) => first.toUpperCase()) })),
  }));

type Opening = { method: string; client: acp.AgentContext; params: { mcpServers?: acp.McpServer[] } };

async function open({ method, client, params }: Opening, session: ScriptedSession) {
  if (!has(method.replace('session/', ''))) throw acp.RequestError.methodNotFound(method);
  if (flags['signed-out']) throw acp.RequestError.authRequired();
  current = { session, servers: params.mcpServers?.map(({ name }) => name) ?? [] };
  const send = (update: acp.SessionUpdate) =>
    client.notify('session/update', { sessionId: session.sessionId, update });
  for (const { prompt, reply } of method === 'session/load' ? session.turns : []) {
    await send({ sessionUpdate: 'user_message_chunk', content: { type: 'text', text: prompt } });
    await send({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: reply } });
  }
  const availableCommands = SCRIPTS.map(({ name, description }) => ({ name, description }));
  await send({ sessionUpdate: 'available_commands_update', availableCommands });
  return { sessionId: session.sessionId, configOptions: configOptions() };
}

async function answer(client: acp.AgentContext, blocks: acp.ContentBlock[]): Promise<acp.PromptResponse> {
  if (!current) throw acp.RequestError.invalidRequest(undefined, 'no session is open');
  if (flags['sign-in-file'] && !fs.existsSync(flags['sign-in-file'])) throw acp.RequestError.authRequired();
  const { session, servers } = current;
  const { signal } = (running = new AbortController());
  const turn = {
    prompt: blocks.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    reply: '',
  };
  session.turns.push(turn);
  sessions.save(session);
  const send: Run['send'] = (update) =>
    client.notify('session/update', { sessionId: session.sessionId, update });
  const say: Run['say'] = async (text, pauseMs = WORD_MS) => {
    for (const word of text.split(/(?<= )/)) {
      await sleep(pauseMs, undefined, { signal });
      turn.reply += word;
      await send({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: word } });
    }
  };
  const images = blocks.filter(({ type }) => type === 'image').length;
  try {
    await runScript(
      { session, servers, client, settings, images, isReadOnly: flags['read-only'], send, say },
      turn.prompt,
    );
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    sessions.save(session);
  }
  return { stopReason: signal.aborted ? 'cancelled' : 'end_turn' };
}

const connection = acp
  .agent({ name: 'scripted' })
  .onRequest('initialize', () => ({
    protocolVersion: acp.PROTOCOL_VERSION,
    agentInfo: { name: 'scripted', title: 'Scripted agent', version: '1' },
    authMethods: [
      {
        id: 'flag',
        name: flags['sign-in-file']
          ? `Make the file ${flags['sign-in-file']} in its folder.`
          : 'Start it without --signed-out.',
      },
    ],
    agentCapabilities: {
      loadSession: has('load'),
      promptCapabilities: { image: true },
      sessionCapabilities: Object.fromEntries(
        ['resume', 'fork', 'list'].filter(has).map((name) => [name, {}]),
      ),
    },
  }))
  .onRequest('session/new', (request) => open(request, sessions.create(request.params.cwd)))
  .onRequest('session/load', (request) => open(request, sessions.read(request.params.sessionId)))
  .onRequest('session/resume', (request) => open(request, sessions.read(request.params.sessionId)))
  .onRequest('session/fork', (request) =>
    open(request, sessions.create(request.params.cwd, sessions.read(request.params.sessionId).turns)),
  )
  .onRequest('session/list', ({ params }) => {
    const [all, from] = [sessions.all(), Number(params.cursor ?? 0)];
    const page = all.slice(from, from + PAGE).map(({ turns: _turns, ...info }) => info);
    return { sessions: page, nextCursor: from + PAGE < all.length ? String(from + PAGE) : null };
  })
  .onRequest('session/set_config_option', ({ params: { configId, value } }) => {
    if (configId === 'model' && !has('model-change') && current?.session.turns.length)
      throw acp.RequestError.invalidRequest(undefined, 'a session keeps its model');
    settings[configId] = String(value);
    return { configOptions: configOptions() };
  })
  .onRequest('session/prompt', ({ client, params }) => answer(client, params.prompt))
  .onNotification('session/cancel', () => running.abort())
  .connect(
    acp.ndJsonStream(
      Writable.toWeb(process.stdout),
      Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>,
    ),
  );

void connection.closed.then(() => process.exit(0));
