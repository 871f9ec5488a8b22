import type { Agent } from './agent.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';
import { opencode } from './opencode/opencode.ts';

/** Adding an agent is one folder and one line here. */
export const AGENTS: readonly Agent[] = [claude, codex, opencode];

export const findAgent = (name: string): Agent | undefined => AGENTS.find((agent) => agent.name === name);
