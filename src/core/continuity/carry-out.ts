import path from 'node:path';
import type { OwnRecords, Written } from '../agents/continuation.ts';
import { RethreadError } from '../base/errors.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import { mendedLogs } from '../history/agent-files.ts';
import type { History, Located } from '../history/history.ts';
import { createWorktree, discardWorktree, type NewWorktree } from '../project/new-worktree.ts';
import { wrapContext } from '../session/attached-context.ts';
import type { MessageRange } from '../session/model.ts';
import { lastingArguments } from './arguments.ts';
import { attachedFiles, inParts } from './attached-files.ts';
import { authorsOfCopy } from './authors.ts';
import { deliver, runAgent } from './deliver.ts';
import { openInEditor } from './editor.ts';
import { Excerpt } from './excerpt.ts';
import { asContextTurns, asDocument, asSessionTurns } from './handoff/digest.ts';
import { type Handoff, handoffOf } from './handoff/handoff.ts';
import { makeWorktree } from './make-worktree.ts';
import { newSessionOf, openingArgs } from './new-session.ts';
import { mayMend } from './observe/own-file.ts';
import { type Runner, runnerFor } from './observe/target.ts';
import { ownRecords, withFolderChanged } from './own-records.ts';
import type { Launch, Plan, Step } from './plan.ts';
import { restorationsOf } from './restoration.ts';

/** What is left to do once a plan's steps are done. */
export interface Outcome extends Launch {
  /** For a chat whose continuity is `attached`: send this with the first prompt. */
  readonly attachment?: string;
  /** The messages that did not fit in it. */
  readonly dropped?: readonly MessageRange[];
}

const worktreeIn = ({ steps }: Plan): NewWorktree | undefined =>
  steps.find((step) => step.kind === 'new-worktree');

class Work {
  readonly #history: History;
  readonly #plan: Plan;
  readonly #located: Located;
  readonly #runner: Runner;

  constructor(history: History, plan: Plan) {
    this.#history = history;
    this.#plan = plan;
    this.#located = history.locate(plan.from);
    this.#runner = runnerFor(history, this.#located, plan.cwd, plan.intent);
  }

  get #excerpt(): Excerpt {
    return new Excerpt(this.#history, this.#located, this.#plan.intent.at);
  }

  /** Where the session's files are, which is not where the agent works if that is a new worktree. */
  get #folder(): string {
    const worktree = worktreeIn(this.#plan);
    return worktree ? path.join(worktree.from, path.relative(worktree.path, worktree.cwd)) : this.#plan.cwd;
  }

  #handoff(): Handoff {
    const request = {
      folder: this.#folder,
      worktree: worktreeIn(this.#plan),
      budget: this.#plan.intent.budget,
    };
    return handoffOf(this.#history, this.#located, this.#excerpt, request);
  }

  #records(): OwnRecords {
    const mended = mayMend(this.#plan.intent) ? mendedLogs(this.#history, this.#located) : undefined;
    const records = ownRecords(this.#history, this.#located, mended ? Infinity : this.#excerpt.end, mended);
    const worktree = worktreeIn(this.#plan);
    return worktree ? withFolderChanged(records, worktree.from, worktree.path) : records;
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

  #attach(id: string, count: number): Partial<Outcome> {
    const { attachment, intent } = this.#plan;
    const handoff = attachment ? undefined : this.#handoff();
    const document = handoff ? asDocument(handoff.digest) : (attachment?.text ?? '');
    if (intent.open === 'chat')
      return { attachment: wrapContext('Handed over', document), dropped: handoff?.dropped };
    const parts = inParts(document);
    // The prompt already names the files, so the last takes whatever has been added since the plan.
    for (const [at, file] of attachedFiles(this.#history, this.#plan.from, id, count).entries())
      writePrivateFile(file, parts.slice(at, at + 1 < count ? at + 1 : undefined).join('\n'));
    return {};
  }

  /** A run that gave nothing but a prompt leaves what was remembered as it is. */
  rememberArguments(ref: string): void {
    const { args } = this.#plan.intent;
    const resumeArgs = args && lastingArguments(args, this.#runner.agent?.continuation?.options);
    if (resumeArgs?.length || args?.length === 0) this.#history.marks.set(ref, { resumeArgs });
  }

  async take(step: Step): Promise<Partial<Outcome>> {
    const { from, cwd, attachment } = this.#plan;
    const { agent, destination } = this.#runner;
    const { session } = this.#located;
    switch (step.kind) {
      case 'make-worktree':
        await makeWorktree(step, cwd, this.#history.env);
        return {};
      case 'remember-folder':
        this.#history.marks.set(from, { cwd: this.#folder });
        return {};
      case 'new-worktree':
        await createWorktree(step, this.#history.env);
        return {};
      case 'put-back':
        await this.#putBack();
        return {};
      case 'open-editor':
        await openInEditor(step.program, cwd, this.#history.env);
        return {};
      case 'unarchive':
        await runAgent(this.#runner, step.args);
        await this.#expectInStore(session.agent, session.id);
        return {};
      case 'copy-records':
        return this.#add(
          agent?.continuation?.copy?.(newSessionOf(session, step.id), this.#records(), destination),
        );
      case 'copy-text':
      case 'write-context': {
        const turns = attachment ? asContextTurns(attachment.block) : asSessionTurns(this.#handoff().digest);
        return this.#add(agent?.continuation?.write?.(newSessionOf(session, step.id), turns, destination));
      }
      case 'attach':
        return this.#attach(step.id, step.parts);
    }
  }
}

/** Links the session that a plan made to the one that it came from, and passes on a title that the user gave. */
export function linkToParent(
  history: History,
  ref: string,
  { from, relation, intent }: Plan,
  startedAt: number,
): void {
  const { marks } = history;
  if (!relation) return;
  const openedAt = intent.action === 'fork' && intent.open !== 'none' ? startedAt : undefined;
  // An agent's own fork keeps the ids of the messages, and so their authors.
  marks.set(ref, { openedAt, authors: marks.get(ref).authors ?? marks.get(from).authors });
  history.link(ref, { parent: from, relation, title: marks.get(ref).title ?? marks.get(from).title });
  const superseded = relation === 'continuation' && history.catalog.find(from);
  if (!superseded) return;
  marks.set(ref, { favorite: superseded.favorite || undefined });
  marks.set(from, {
    supersededBy: ref,
    supersededAt: superseded.updatedAt,
    favorite: undefined,
    archived: marks.get(from).archived || undefined,
  });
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
  let made: NewWorktree | undefined;
  try {
    for (const step of plan.steps) {
      outcome = { ...outcome, ...(await work.take(step)) };
      if (step.kind === 'new-worktree') made = step;
    }
  } catch (error) {
    if (made) await discardWorktree(made, history.env);
    throw error;
  }
  if (outcome.ref === null) return outcome;
  if (plan.relation) history.marks.set(outcome.ref, { forkedAt: Date.now() });
  if (plan.steps.some(({ kind }) => kind === 'copy-text') && history.catalog.find(outcome.ref)) {
    const authors = authorsOfCopy(history, plan.from, history.transcript(outcome.ref).items);
    history.marks.set(outcome.ref, { authors });
  }
  linkToParent(history, outcome.ref, plan, Date.now());
  work.rememberArguments(outcome.ref);
  return outcome;
}
