import { AGENTS } from '../agents/agents.ts';
import { shellQuote } from '../base/programs.ts';
import type { Launch } from './plan.ts';

/** A launch as one line for a POSIX shell. Of the environment it has only what finds the store, and so no key. */
export function shellLine({ cwd, command, env }: Launch): string {
  const variables = [...new Set(AGENTS.flatMap((agent) => agent.storeVariables ?? []))].flatMap((name) =>
    env[name] ? [`${name}=${shellQuote([env[name]])} `] : [],
  );
  return `cd ${shellQuote([cwd])} && ${variables.join('')}${shellQuote(command)}`;
}
