// Which sessions wrote some lines, or a commit: with the message, the prompt behind it and the evidence.
import { RethreadError } from '../../base/errors.ts';
import { realPath } from '../../base/paths.ts';
import type { Env } from '../../base/places.ts';
import type { Catalog } from '../../index/catalog.ts';
import type { SearchIndex } from '../../index/search-index.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { isAncestor, readCommit } from '../../project/git-history.ts';
import type { GitPlace } from '../../project/git.ts';
import { type OtherBranch, type Session, textOf } from '../../session/model.ts';
import type { SkeletonMessage } from '../../session/skeleton.ts';
import type { Projects } from '../projects.ts';
import type { Transcript } from '../transcript.ts';
import { blameCommit, blameHash } from './commit.ts';
import { blameFile } from './file.ts';
import type { Evidence, Finding } from './findings.ts';
import { type Call, Records } from './records.ts';
import { type BlameTarget, type FileTarget, readFileLines, repositoryOf } from './target.ts';

export interface BlameContext {
  readonly index: SearchIndex;
  readonly catalog: Catalog;
  readonly projects: Projects;
  readonly env: Env;
  /** With all branches. */
  readonly transcript: (ref: string) => Transcript;
}

export interface BlameOptions {
  /** In whose repository a commit is looked up. */
  readonly cwd: string;
  /** Only these sessions are named. What another one wrote is unknown. */
  readonly where?: (row: SessionRow) => boolean;
  /** For each run of git, in milliseconds. */
  readonly timeout?: number;
}

export interface BlamedSession extends Session {
  /** The message with the edit that wrote the most, or else with the command. */
  readonly messageId: string | null;
  /** Of that message's entry within the session. */
  readonly position: number;
  /** Set if that message is not on the current branch. */
  readonly messageBranch: OtherBranch | null;
  /** When it made that edit or ran that command. ISO 8601. */
  readonly time: string;
  /** The last one before the message. */
  readonly prompt: string | null;
  /** What was typed before, if `prompt` is as short as "go ahead" or is a subagent's task. */
  readonly earlierPrompt: string | null;
  readonly evidence: readonly Evidence[];
}

export interface BlamedLine {
  readonly line: number;
  readonly text: string;
  /** Null if it is not committed. */
  readonly commit: string | null;
  /** Null if it is unknown. */
  readonly ref: string | null;
  readonly messageId: string | null;
}

export interface Blame {
  /** Best first. Empty if it is unknown. */
  readonly sessions: readonly BlamedSession[];
  /** For a file. */
  readonly lines?: readonly BlamedLine[];
  /** For a commit that the repository has. */
  readonly commit?: { readonly hash: string; readonly subject: string };
}

/** In characters. */
const SHORT_PROMPT = 25;
/** So that a run of short prompts is not read to its start. */
const PROMPTS_BACK = 5;

function promptsBefore(transcript: Transcript, end: number): string[] {
  const { items } = transcript;
  const branch = items[end]?.branch;
  // An abandoned branch grew from the current one, but no other branch leads to a message.
  const leadsThere = (item: SkeletonMessage) => item.isPrompt && (!item.branch || item.branch === branch);
  const prompts: string[] = [];
  for (let at = end - 1; at >= 0 && prompts.length < PROMPTS_BACK; at--) {
    if (!leadsThere(items[at]!)) continue;
    const parts = transcript.messageAt(at)?.parts ?? [];
    const text = textOf(parts) || (parts.find((part) => part.type === 'plan')?.text ?? '');
    if (text) prompts.push(text);
    if (text.length > SHORT_PROMPT) break;
  }
  return prompts;
}

/** One question. Use it within one snapshot of the index. */
class Inquiry {
  readonly #context: BlameContext;
  readonly #options: BlameOptions;
  readonly #git: GitPlace;

  constructor(context: BlameContext, options: BlameOptions) {
    this.#context = context;
    this.#options = options;
    this.#git = { cwd: options.cwd, env: context.env, timeout: options.timeout };
  }

  #isShown({ row }: Pick<Call, 'row'>): boolean {
    return this.#options.where?.(row) ?? true;
  }

  #parentsPrompt({ row: { relation, parent }, time }: Call): string | undefined {
    const row = relation === 'subagent' && parent ? this.#context.catalog.find(parent) : undefined;
    if (!row || !this.#isShown({ row })) return undefined;
    const transcript = this.#context.transcript(row.ref);
    const end = transcript.items.findLastIndex((item) => (item.time ?? Infinity) <= time) + 1;
    return promptsBefore(transcript, end).at(-1);
  }

  #describe({ call, evidence }: Finding, transcript: Transcript): BlamedSession {
    const at = transcript.indexOf(call.position);
    const [prompt = null, ...earlier] = promptsBefore(transcript, at);
    return {
      ...this.#context.catalog.session(call.row),
      messageId: transcript.items[at]?.id ?? null,
      position: call.position,
      messageBranch: transcript.items[at]?.branch ?? null,
      time: new Date(call.time).toISOString(),
      prompt,
      earlierPrompt: this.#parentsPrompt(call) ?? earlier.at(-1) ?? null,
      evidence,
    };
  }

  ofFile(target: FileTarget): Blame {
    const file = readFileLines(target, this.#git);
    const { findings, authors } = blameFile(new Records(this.#context, file.worktree), file);
    for (const [line, author] of authors) if (!this.#isShown(author)) authors.delete(line);
    const messageIds = new Map<string, string | undefined>();
    const keyOf = ({ row, position }: Call) => `${row.source} ${position}`;
    const claims = [...new Set(authors.values())];
    const sessions = findings
      .filter(({ call }) => this.#isShown(call))
      .map((finding) => {
        const { row } = finding.call;
        const transcript = this.#context.transcript(row.ref);
        for (const claim of claims.filter((one) => one.row === row))
          messageIds.set(keyOf(claim), transcript.items[transcript.indexOf(claim.position)]?.id);
        return this.#describe(finding, transcript);
      });
    const lines = file.texts.slice(file.from - 1, file.to).map((text, at): BlamedLine => {
      const line = file.from + at;
      const author = authors.get(line);
      const messageId = (author && messageIds.get(keyOf(author))) ?? null;
      return {
        line,
        text,
        commit: file.origins.get(line)?.hash ?? null,
        ref: author?.row.ref ?? null,
        messageId,
      };
    });
    return { sessions, lines };
  }

  ofCommit(name: string): Blame {
    const repository = repositoryOf(realPath(this.#options.cwd));
    const commit = repository === undefined ? undefined : readCommit(this.#git, name);
    const records = new Records(this.#context, repository ?? this.#options.cwd);
    const all = commit
      ? blameCommit(records, commit, (hash) => isAncestor(this.#git, hash, commit.hash))
      : /^[\da-f]{7,64}$/i.test(name)
        ? blameHash(records, name.toLowerCase())
        : [];
    const findings = all.filter(({ call }) => this.#isShown(call));
    if (!commit && findings.length === 0)
      throw new RethreadError(
        'not-found',
        repository
          ? `${repository} has no commit "${name}".`
          : `${this.#options.cwd} is in no git repository, and no session printed "${name}" as its commit.`,
      );
    return {
      sessions: findings.map((finding) =>
        this.#describe(finding, this.#context.transcript(finding.call.row.ref)),
      ),
      commit: commit && { hash: commit.hash, subject: commit.message.split('\n')[0]! },
    };
  }
}

export function blame(context: BlameContext, target: BlameTarget, options: BlameOptions): Blame {
  const inquiry = new Inquiry(context, options);
  return 'commit' in target ? inquiry.ofCommit(target.commit) : inquiry.ofFile(target);
}
