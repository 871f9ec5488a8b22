import type { Written } from '../agents/continuation.ts';
import { RethreadError } from '../base/errors.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import type { History, Located } from '../history/history.ts';
import { wrapContext } from '../session/attached-context.ts';
import type { MessageRange } from '../session/model.ts';
import { lastingArguments } from './arguments.ts';
import { deliver, runAgent } from './deliver.ts';
import { asContextTurns, asDocument, asSessionTurns } from './digest.ts';
import { Excerpt } from './excerpt.ts';
import { makeWorktree } from './make-worktree.ts';
import { attachmentFile, newSessionOf, openingArgs } from './new-session.ts';
import { type Runner, runnerFor } from './observe/target.ts';
import type { Launch, Plan, Step } from './plan.ts';
import { restorationsOf } from './restoration.ts';

/** What is left to do once a plan's steps are done. */
export interface Outcome extends Launch {
  /** For a chat whose continuity is `attached`: send this with the first prompt. */
  readonly attachment?: string;
  /** The messages that did not fit in it. */
  readonly dropped?: readonly MessageRange[];
}

class Work {
  readonly #history: History;
  readonly #plan: Plan;
  readonly #located: Located;
  readonly #runner: Runner;

  constructor(history: History, plan: Plan) {
    this.#history = history;
    this.#plan = plan;
    this.#located = history.locate(plan.from);
    this.#runner = runnerFor(history, this.#located, plan.cwd, plan.intent.to);
  }

  get #excerpt(): Excerpt {
    return new Excerpt(this.#history, this.#located, this.#plan.intent.at);
  }

  /** Deleting the session purges this, should a crash leave something there. */
  get #scratch(): string {
    return this.#history.local.sessionFolder(this.#plan.from);
  }

  /** Fails rather than let an agent open an empty session under the id. */
  async #expectInStore(agent: string, id: string): Promise<void> {
    const history = this.#history;
    await history.refresher.catchUp();
    if (history.isExcluded(this.#plan.cwd) || history.copies(agent, id).some(({ isGone }) => !isGone)) return;
    throw new RethreadError(
      'unavailable',
      `${this.#runner.target.label} does not have the session after it was written.`,
    );
  }

  async #putBack(): Promise<void> {
    const lacking = restorationsOf(this.#history, this.#located, this.#runner, this.#plan.intent);
    if (!lacking) return;
    if ('refused' in lacking) throw new RethreadError('refused', lacking.refused);
    await deliver(this.#runner, lacking.root, lacking.parts, this.#scratch);
    await this.#expectInStore(this.#located.session.agent, this.#located.session.id);
  }

  async #add(written: Written | undefined): Promise<Partial<Outcome>> {
    const { agent, label, command } = this.#runner.target;
    const picked = written && (await deliver(this.#runner, written.root, [written], this.#scratch));
    const id = picked ?? written?.id;
    const args = written && openingArgs(this.#runner, { ...written, id });
    if (!id || !args) throw new RethreadError('unavailable', `${label} did not take the new session.`);
    await this.#expectInStore(agent, id);
    // The plan could only guess at an id that the import picks, or at a file that is named by the time.
    return {
      ref: `${agent}:${id}`,
      command: this.#plan.command.toSpliced(command.length, args.length, ...args),
    };
  }

  #attach(id: string): Partial<Outcome> {
    const { open, budget } = this.#plan.intent;
    const digest = this.#plan.attachment ? undefined : this.#excerpt.digest(budget);
    const document = digest ? asDocument(digest) : (this.#plan.attachment?.text ?? '');
    if (open === 'chat')
      return { attachment: wrapContext('Handed over', document), dropped: digest?.dropped };
    writePrivateFile(attachmentFile(this.#history, this.#located.session, id), document);
    return {};
  }

  /** A run that gave nothing but a prompt leaves what was remembered as it is. */
  rememberArguments(ref: string): void {
    const { args } = this.#plan.intent;
    const resumeArgs = args && lastingArguments(args, this.#runner.agent?.continuation?.options);
    if (resumeArgs?.length || args?.length === 0) this.#history.marks.set(ref, { resumeArgs });
  }

  async take(step: Step): Promise<Partial<Outcome>> {
    const { from, cwd, intent, attachment } = this.#plan;
    const { agent, destination } = this.#runner;
    const { session } = this.#located;
    switch (step.kind) {
      case 'make-worktree':
        await makeWorktree(step, cwd, this.#history.env);
        return {};
      case 'remember-folder':
        this.#history.marks.set(from, { cwd });
        return {};
      case 'put-back':
        await this.#putBack();
        return {};
      case 'unarchive':
        await runAgent(this.#runner, step.args);
        await this.#expectInStore(session.agent, session.id);
        return {};
      case 'copy-records':
        return this.#add(
          agent?.continuation?.copy?.(newSessionOf(session, step.id), this.#excerpt.records(), destination),
        );
      case 'copy-text':
      case 'write-context': {
        const turns = attachment
          ? asContextTurns(attachment.block)
          : asSessionTurns(this.#excerpt.digest(intent.budget));
        return this.#add(agent?.continuation?.write?.(newSessionOf(session, step.id), turns, destination));
      }
      case 'attach':
        return this.#attach(step.id);
    }
  }
}

/** Links the session that a plan made to the one that it came from, and passes on a title that the user gave. */
export function linkToParent(history: History, ref: string, { from, relation }: Plan): void {
  const { marks } = history;
  if (!relation) return;
  history.link(ref, { parent: from, relation, title: marks.get(ref).title ?? marks.get(from).title });
}

/**
 * Does a plan's steps, and starts no agent. A session that it writes is listed when it returns.
 * A plan names a program to run, so a server makes it anew from the intent and never takes one from a client.
 */
export async function carryOut(history: History, plan: Plan): Promise<Outcome> {
  if (plan.obstacle) throw new RethreadError('refused', plan.obstacle.message);
  const { ref, profile, command, cwd, program, env, unset } = plan;
  const work = new Work(history, plan);
  let outcome: Outcome = { ref, profile, command, cwd, program, env, unset };
  for (const step of plan.steps) outcome = { ...outcome, ...(await work.take(step)) };
  if (outcome.ref === null) return outcome;
  if (plan.relation) history.marks.set(outcome.ref, { forkedAt: Date.now() });
  linkToParent(history, outcome.ref, plan);
  work.rememberArguments(outcome.ref);
  return outcome;
}
