// Shows a plan, asks where there is a choice, and hands the terminal to the agent. The picker ends here too.
import readline from 'node:readline';
import { RethreadError } from '../../core/base/errors.ts';
import { withHome } from '../../core/base/places.ts';
import { plain } from '../../core/base/plain-text.ts';
import { shellQuote } from '../../core/base/programs.ts';
import { withContext } from '../../core/context/launch-context.ts';
import { carryOut } from '../../core/continuity/carry-out.ts';
import { launchOnTerminal } from '../../core/continuity/launch.ts';
import { planView } from '../../core/continuity/plan-view.ts';
import type { Choice, Intent, Launch, Obstacle, Plan } from '../../core/continuity/plan.ts';
import { planFor } from '../../core/continuity/planning.ts';
import { shellLine } from '../../core/continuity/shell-line.ts';
import { goToPane, paneFor } from '../../core/continuity/tmux.ts';
import type { History } from '../../core/history/history.ts';
import { planLines } from '../terminal/plan-lines.ts';
import { plainLine } from '../terminal/text.ts';
import { print, printJson, tell } from './output.ts';

export interface CarryOnOptions {
  readonly dryRun?: boolean;
  readonly json?: boolean;
  /** Without the thread tools and the project's notes. */
  readonly plain?: boolean;
}

/** The command that takes a choice. */
function commandFor({ intent, asksFolder }: Choice): string {
  const {
    action,
    ref,
    to,
    at,
    budget,
    attach,
    cwd,
    putBack,
    makeWorktree,
    fresh,
    inEditor,
    asIs,
    open,
    args,
    prompt,
    newWorktree,
  } = intent;
  const chosen = typeof attach === 'object' ? attach.picked.join(',') : attach;
  const values = {
    to,
    at,
    budget,
    attach: chosen,
    cwd: asksFolder ? 'FOLDER' : cwd,
    prompt,
    worktree: newWorktree || undefined,
  };
  const flags = {
    'put-back': putBack,
    'make-worktree': makeWorktree,
    fresh,
    editor: inEditor,
    'as-is': asIs,
    worktree: newWorktree === '',
    'no-launch': open === 'none' && action === 'fork',
  };
  return shellQuote([
    'rethread',
    action,
    ref,
    ...Object.entries(values).flatMap(([name, value]) =>
      value === undefined ? [] : [`--${name}`, `${value}`],
    ),
    ...Object.entries(flags).flatMap(([name, isSet]) => (isSet ? [`--${name}`] : [])),
    ...(args ? ['--', ...args] : []),
  ]);
}

const optionLines = ({ choices }: Pick<Obstacle, 'choices'>) =>
  choices.map((choice) => `  ${choice.label}: ${commandFor(choice)}`);

/** Without the environment, which may hold a profile's keys. */
function planJson(plan: Plan, { ref, command }: Pick<Launch, 'ref' | 'command'>): object {
  const { continuity, cwd, reason, from, steps, warnings, recap, rememberedArgs, obstacle } = plan;
  const attachment = plan.attachment && { ...plan.attachment, block: undefined, outline: undefined };
  return {
    continuity,
    command,
    cwd,
    reason,
    ref,
    from,
    steps,
    warnings,
    recap,
    state: plan.state,
    masked: plan.masked,
    attachment,
    rememberedArgs,
    obstacle,
  };
}

/** Undefined if the user gives up. */
async function ask(message: string, choices: readonly Choice[], home: string): Promise<Intent | undefined> {
  const reader = readline.createInterface({ input: process.stdin, output: process.stderr });
  reader.on('SIGINT', () => reader.close());
  const lines = reader[Symbol.asyncIterator]();
  const answer = async (question: string) => {
    reader.setPrompt(question);
    reader.prompt();
    const line = await lines.next();
    return line.done ? undefined : line.value.trim();
  };
  try {
    for (const line of [message, ...choices.map(({ label }, at) => `  ${at + 1}. ${label}`)])
      tell(plainLine(line));
    for (;;) {
      const typed = await answer('Choose a number, or q to cancel [1]: ');
      if (typed === undefined || /^[qn]/i.test(typed)) return undefined;
      const choice = choices[/^(?:y|yes|)$/i.test(typed) ? 0 : Number(typed) - 1];
      if (choice && !choice.asksFolder) return choice.intent;
      const folder = choice && (await answer('Folder: '));
      if (folder) return { ...choice.intent, cwd: withHome(folder, home) };
    }
  } finally {
    reader.close();
  }
}

/** Plans until nothing is in the way. Off a terminal, an obstacle is a failure that lists the options. */
async function settle(history: History, intent: Intent, canAsk: boolean): Promise<Plan> {
  const plan = planFor(history, intent);
  const { obstacle } = planView(plan, history.places.home);
  if (!obstacle) return plan;
  if (!canAsk || obstacle.choices.length === 0)
    throw new RethreadError(
      'refused',
      [obstacle.question, ...optionLines(obstacle)].map(plainLine).join('\n'),
    );
  const chosen = await ask(obstacle.question, obstacle.choices, history.places.home);
  if (!chosen) throw new RethreadError('refused', 'Cancelled.');
  return settle(history, chosen, canAsk);
}

function showPlan(history: History, plan: Plan, { json }: CarryOnOptions): void {
  if (json) return printJson(planJson(plan, plan.relation ? { ...plan, ref: null } : plan));
  const view = planView(plan, history.places.home);
  const [{ obstacle }, { attachment }] = [view, plan];
  planLines(view).forEach(tell);
  if (attachment?.text) tell(`\n${plain(attachment.text)}\n`);
  if (obstacle?.message) tell(plainLine(obstacle.message));
  for (const line of obstacle ? optionLines(obstacle) : []) tell(plainLine(line));
  if (plan.command.length > 0) print(plain(shellLine(plan)));
}

/** Returns the exit code: the agent's, if one was started. The caller must have released the terminal. */
export async function carryOn(
  history: History,
  intent: Intent,
  options: CarryOnOptions = {},
): Promise<number> {
  if (options.dryRun) {
    showPlan(history, planFor(history, intent), options);
    return 0;
  }
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !options.json;
  const pane = canAsk && paneFor(history, intent);
  if (pane) return goToPane(pane, history.env);
  const plan = await settle(history, intent, canAsk);
  const { inEditor } = plan.intent;
  (inEditor ? [plainLine(plan.reason)] : planLines(planView(plan, history.places.home))).forEach(tell);
  const outcome = await carryOut(history, plan);
  if (options.json) printJson(planJson(plan, outcome));
  if (inEditor) return 0;
  if (plan.intent.open !== 'none') {
    const launch = options.plain ? outcome : withContext(history, outcome);
    const { exitCode, wasUnused } = await launchOnTerminal(history, plan, launch);
    const worktree = plan.steps.find((step) => step.kind === 'new-worktree');
    const stays = worktree ? ` Its worktree stays: ${worktree.path}` : '';
    if (wasUnused) tell(plainLine(`Nothing was said in the fork, so it is not listed.${stays}`));
    return exitCode;
  }
  if (options.json) return 0;
  if (outcome.ref) print(plainLine(outcome.ref));
  const next = plan.steps.some(({ kind }) => kind === 'attach')
    ? shellLine(outcome)
    : shellQuote(['rethread', 'resume', outcome.ref ?? plan.from]);
  tell(`To carry on: ${next}`);
  return 0;
}
