// The table in docs/agents.md, made from what each agent declares. `npm run docs:agents` writes it.
import fs from 'node:fs';
import path from 'node:path';
import type { Agent } from '../src/core/agents/agent.ts';
import { AGENTS } from '../src/core/agents/agents.ts';
import { object, parseJson, string } from '../src/core/base/json.ts';

const TABLE = /(?<=<!-- Written by `npm run docs:agents`\. -->\n)(?:\|.*\n)*/;

/** A folder that is not there, so that no agent's settings change the table. */
const NO_HOME = '/nonexistent';

const code = (...words: readonly (string | undefined)[]) => `\`${words.join(' ')}\``;
const joined = (separator: string, ...items: (string | false | undefined)[]) =>
  items.filter(Boolean).join(separator);

/** By package, the version that the tests run. */
function pinsIn(root: string): Record<string, unknown> {
  const read = (name: string) => fs.readFileSync(path.join(root, 'test/agents/programs', name), 'utf8');
  const { dependencies, optionalDependencies } = object(parseJson(read('package.json')));
  const python = read('requirements.txt').matchAll(/^([\w-]+).*==(.+)$/gm);
  return {
    ...object(dependencies),
    ...object(optionalDependencies),
    ...Object.fromEntries(Array.from(python, ([, name = '', version]) => [name, version])),
  };
}

function checkedAgainst({ name, manual }: Agent, pins: Record<string, unknown>): string {
  const versions = manual.packages?.map((one) => string(pins[one]));
  if (versions?.includes(undefined)) throw new Error(`A package of ${name} is not in test/agents/programs.`);
  const checks = joined('. ', versions && `Run: ${versions.join(' and ')}`, manual.checkedAgainst);
  if (!checks) throw new Error(`The manual entry of ${name} does not say what it was checked against.`);
  return checks;
}

function resumeCommand(agent: Agent): string {
  if (!agent.resume) return 'no';
  const targets = agent.formats.flatMap((format) =>
    [format.root({}, NO_HOME), ...(format.otherRoots?.({}, NO_HOME) ?? [])].map((root) => ({
      id: 'ID',
      format: format.name,
      file: path.join(root, 'FILE'),
      facts: { cwd: NO_HOME },
      version: () => '',
    })),
  );
  const args = targets.map((target) => agent.resume?.(target)).find((answer) => Array.isArray(answer));
  if (!args) throw new Error(`${agent.name} refuses to resume a plain session of any of its formats.`);
  return code(agent.programs?.[0], ...args.map((arg: string) => path.basename(arg)));
}

function handoff({ continuation, acp }: Agent): string {
  if (continuation?.write) return 'as turns';
  if (continuation?.start) return 'as a file';
  return acp ? 'in a chat' : 'no';
}

function chat({ acp, programs }: Agent): string {
  if (!acp) return 'no';
  const command = code(acp.adapter?.program ?? programs?.[0], ...(acp.args ?? []));
  return joined(', ', command, acp.readOnly && 'also read-only');
}

const threadTools = ({ mcp }: Agent) =>
  mcp ? joined(', ', mcp.launch && 'each launch', mcp.add && '`install`') || 'by hand' : 'no';

const limits = ({ deletesAfterDays: days, manual }: Agent) =>
  joined(' ', days !== undefined && `Its latest release deletes history after ${days} days.`, manual.limits);

function table(pins: Record<string, unknown>): string {
  const columns: Record<string, (agent: Agent) => string> = {
    Agent: ({ label, name }) => `${label} (${code(name)})`,
    Store: ({ manual }) => manual.stores,
    'Moved by': ({ storeVariables = [] }) => storeVariables.map((name) => code(name)).join(', '),
    Resume: resumeCommand,
    'Own fork': ({ continuation }) => (continuation?.fork ? 'yes' : 'no'),
    'Hand-off into it': handoff,
    'Put back': ({ continuation }) => (continuation?.putBack ? 'yes' : 'no'),
    'Chat (ACP)': chat,
    'Thread tools (MCP)': threadTools,
    Limits: limits,
    'Checked against': (agent) => checkedAgainst(agent, pins),
  };
  const headings = Object.keys(columns);
  const rows = AGENTS.map((agent) => Object.values(columns).map((cell) => cell(agent)));
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}

/** The page as it is in a checkout, and as it should be. */
export function agentsPage(root: string): { file: string; current: string; wanted: string } {
  const file = path.join(root, 'docs/agents.md');
  const current = fs.readFileSync(file, 'utf8');
  if (!TABLE.test(current)) throw new Error(`${file} lacks the comment that marks its table.`);
  return { file, current, wanted: current.replace(TABLE, () => table(pinsIn(root))) };
}
