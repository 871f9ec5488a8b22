import { RethreadError } from '../base/errors.ts';
import type { Agent, StoreFormat } from './agent.ts';
import { antigravity } from './antigravity/antigravity.ts';
import { chatLogFormat } from './chat-log.ts';
import { claude } from './claude/claude.ts';
import { cline } from './cline/cline.ts';
import { codex } from './codex/codex.ts';
import { copilot } from './copilot/copilot.ts';
import { cursor } from './cursor/cursor.ts';
import { droid } from './droid/droid.ts';
import { gemini } from './gemini/gemini.ts';
import { goose } from './goose/goose.ts';
import { grok } from './grok/grok.ts';
import { hermes } from './hermes/hermes.ts';
import { importedMessages } from './imported.ts';
import { kilo } from './kilo/kilo.ts';
import { kimi } from './kimi/kimi.ts';
import { kiro } from './kiro/kiro.ts';
import { omp } from './omp/omp.ts';
import { opencode } from './opencode/opencode.ts';
import { pi } from './pi/pi.ts';
import { qwen } from './qwen/qwen.ts';
import { roo } from './roo/roo.ts';
import { vscode } from './vscode/vscode.ts';
import { zed } from './zed/zed.ts';

/** Adding an agent is one folder and one line here. */
export const AGENTS: readonly Agent[] = [
  claude,
  codex,
  gemini,
  opencode,
  copilot,
  pi,
  qwen,
  cursor,
  grok,
  kiro,
  hermes,
  kilo,
  kimi,
  droid,
  omp,
  cline,
  roo,
  antigravity,
  goose,
  vscode,
  zed,
];

export const findAgent = (name: string): Agent | undefined => AGENTS.find((agent) => agent.name === name);

/** An agent that is not built in goes by its name. */
export const agentLabel = (name: string): string => findAgent(name)?.label ?? name;

/** Rethread's own, which can hold a session of any agent. */
export const OWN_FORMATS: readonly StoreFormat[] = [importedMessages, chatLogFormat];

/** Undefined for a store that another version of Rethread found. */
export const findFormat = (store: { agent: string; format: string }): StoreFormat | undefined =>
  [...(findAgent(store.agent)?.formats ?? []), ...OWN_FORMATS].find((format) => format.name === store.format);

export function formatOf(store: { agent: string; format: string }): StoreFormat {
  const format = findFormat(store);
  if (!format)
    throw new RethreadError(
      'unavailable',
      `This Rethread cannot read the "${store.format}" format of ${store.agent}.`,
    );
  return format;
}
