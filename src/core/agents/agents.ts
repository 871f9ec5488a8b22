import type { Agent } from './agent.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';

/** Adding an agent is one folder and one line here. */
export const AGENTS: readonly Agent[] = [claude, codex];

export const findAgent = (name: string): Agent | undefined => AGENTS.find((agent) => agent.name === name);
