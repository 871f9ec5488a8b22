// The one place where facts are gathered for the planner. It changes nothing.
import { randomUUID } from 'node:crypto';
import type { ResumeTarget } from '../../agents/agent.ts';
import type { Written } from '../../agents/continuation.ts';
import { findProfile, readOnlySetupOf } from '../../agents/profiles.ts';
import { mendedLogs } from '../../history/agent-files.ts';
import type { History, Located } from '../../history/history.ts';
import { openIn } from '../../history/states/holders.ts';
import { type NewWorktree, planWorktree } from '../../project/new-worktree.ts';
import { shortPath } from '../../session/labels.ts';
import { lastingArguments } from '../arguments.ts';
import { attachedFiles, attachmentPrompt, inParts } from '../attached-files.ts';
import { installedEditor } from '../editor.ts';
import { Excerpt } from '../excerpt.ts';
import { asDocument } from '../handoff/digest.ts';
import { handoffOf } from '../handoff/handoff.ts';
import { newSessionOf, openingArgs } from '../new-session.ts';
import { logPlace } from '../own-records.ts';
import type { Intent } from '../plan.ts';
import { restorationsOf } from '../restoration.ts';
import type { Offer, Offers, OwnSession, Situation } from '../situation.ts';
import { handoffTargets } from '../targets.ts';
import { changedFiles, observeFolder } from './folder.ts';
import { latestOf, observeMachine } from './machine.ts';
import { mayMend, shortfallOf } from './own-file.ts';
import { type Runner, runnerFor } from './target.ts';

interface Subject {
  readonly history: History;
  readonly located: Located;
  readonly runner: Runner;
  /** Where the files are now. The runner's folder differs if it is in a new worktree. */
  readonly folder: string;
  readonly worktree?: NewWorktree;
}

/** A subagent is resumed and put back through the session that started it. */
function startedBy(history: History, located: Located): Located {
  const seen = new Set<string>();
  let at = located;
  while (at.session.relation === 'subagent' && !seen.has(at.session.ref)) {
    seen.add(at.session.ref);
    const parent = history.catalog.find(at.session.parent ?? '');
    if (parent) at = history.locate(parent.ref);
  }
  return at;
}

function resumeTarget({ located, runner }: Subject, restoredFile?: string): ResumeTarget {
  const { session, summary } = located;
  const { cwd, version } = runner.destination;
  const facts = restoredFile ? { ...summary.facts, cwd } : summary.facts;
  return { id: session.id, ...logPlace(located, restoredFile), facts, version };
}

/** What has the session open, if anything does. */
function holderOf({ history, located }: Subject): string | undefined {
  const { session, origin } = located;
  if (history.local.isClaimed(session.ref)) return 'another Rethread terminal or chat';
  return openIn(origin.store, session.id);
}

function observeOwn(subject: Subject, intent: Intent, behind = 0): OwnSession {
  const { history, located, runner } = subject;
  const { agent, target, destination } = runner;
  if (!agent || !target.isOwn)
    return { resume: { refused: `${target.label} cannot resume this session on a terminal.` } };
  if (!agent.resume) {
    const putBack = { refused: `Rethread cannot put a session back in ${target.label}.` };
    return {
      resume: { refused: `${target.label} cannot be made to open a particular session.` },
      putBack: located.session.sourceGone ? putBack : undefined,
    };
  }
  const lacking = behind ? undefined : restorationsOf(history, located, runner, intent);
  const restored = lacking && 'own' in lacking ? lacking : undefined;
  const putBack = restored && {
    differences: restored.own.differences,
    isImport: restored.parts.some((part) => part.import),
  };
  return {
    resume: agent.resume(
      resumeTarget(subject, located.session.sourceGone ? restored?.own.files.at(-1)?.path : undefined),
    ),
    folderArgs: agent.continuation?.inFolder?.(destination.cwd),
    putBack: lacking && 'refused' in lacking ? lacking : putBack,
    unarchive: located.summary.facts.archived
      ? agent.continuation?.unarchive?.(located.session.id)
      : undefined,
    openIn: holderOf(subject),
    behind,
  };
}

function observeOffers(
  subject: Subject,
  own: OwnSession,
  excerpt: Excerpt,
  { budget, attach, prompt }: Intent,
): Offers {
  const { history, located, runner, folder, worktree } = subject;
  const { session } = located;
  const { destination, target, agent } = runner;
  const can = agent?.continuation ?? {};
  const newId = randomUUID();
  const blank = newSessionOf(session, newId);
  const offer = (written: Written | undefined): Offer | undefined => {
    const args = written && openingArgs(runner, written);
    return args && { args, id: written.id, isImport: written.import !== undefined };
  };
  const isResumable = !('refused' in own.resume) && !own.behind && session.relation !== 'subagent';
  const records = offer(
    target.isOwn && excerpt.canCopyRecords(!!own.behind)
      ? can.copy?.(blank, { ...logPlace(located), logs: [] }, destination)
      : undefined,
  );
  const needsFiles = prompt !== undefined && !can.prompt?.(prompt, destination.version);
  const handoff =
    (records && !needsFiles) || attach
      ? undefined
      : handoffOf(history, located, excerpt, { folder, worktree, budget });
  const attachment = attach && excerpt.attachment(attach);
  const parts = inParts(handoff ? asDocument(handoff.digest) : (attachment?.text ?? '')).length;
  const files = attachedFiles(history, session.ref, newId, parts);
  return {
    newId,
    fork: isResumable ? can.fork?.(resumeTarget(subject), newId) : undefined,
    records,
    text: offer(can.write?.(blank, [], destination)),
    attach: can.start?.((mentions) => attachmentPrompt(mentions, prompt), files, newId),
    parts,
    attachment,
    digest: handoff && {
      masked: handoff.masked,
      leftOut: handoff.digest.leftOut,
      notCarried: handoff.digest.notCarried,
      state: handoff.state,
    },
  };
}

function losesReadOnly({ history, located, runner }: Subject, intent: Intent): Situation['losesReadOnly'] {
  const { chat } = history.marks.get(located.session.ref);
  if (chat?.kind !== 'chat' || intent.action === 'put-back') return undefined;
  if (intent.open !== 'chat') return 'outside-chat';
  const profile = findProfile(history, runner.target.profile);
  return profile && readOnlySetupOf(profile) ? undefined : 'no-chat';
}

export function observe(history: History, intent: Intent): Situation {
  const asked = history.locate(intent.ref);
  const located = intent.action === 'fork' ? asked : startedBy(history, asked);
  const { session } = located;
  const successor = intent.action === 'resume' ? latestOf(history, session.ref) : session.ref;
  if (successor !== session.ref)
    return { ...observe(history, { ...intent, ref: successor }), superseded: session.ref };
  const folder = observeFolder(history, located, intent.cwd);
  const { newWorktree, prompt } = intent;
  const worktree =
    newWorktree !== undefined && folder.exists
      ? planWorktree(folder.path, newWorktree, history.env)
      : undefined;
  const runner = runnerFor(history, located, worktree?.cwd ?? folder.path, intent);
  const subject = { history, located, runner, folder: folder.path, worktree };
  const mended = mendedLogs(history, located);
  const shortfall = runner.target.isOwn
    ? shortfallOf(history, located, runner, mayMend(intent) ? mended : undefined)
    : undefined;
  const copy = intent.action === 'fork' ? undefined : shortfall?.wholeCopy();
  if (copy) return { ...observe(history, { ...intent, ref: copy }), superseded: session.ref };
  const own = observeOwn(subject, intent, shortfall?.count);
  const excerpt = new Excerpt(history, located, intent.at);
  const mayCopy = intent.action === 'fork' || !!own.behind || (folder.isMoved && !own.folderArgs);
  const offers = mayCopy ? observeOffers(subject, own, excerpt, intent) : { newId: '' };
  const isMended = mayMend(intent) && (shortfall ? offers.records !== undefined : session.sourceGone);
  const isRefused = intent.action === 'resume' && 'refused' in own.resume;
  return {
    session,
    subagent: asked === located ? undefined : asked.session.ref,
    machine: observeMachine(history, located, folder),
    target: runner.target,
    others:
      runner.target.program && !isRefused
        ? []
        : handoffTargets(history, runner.target.profile, intent.open).filter(
            (other) => other.isInstalled && !other.isOwn,
          ),
    editor: isRefused || intent.inEditor ? installedEditor(located, history.env) : undefined,
    folder,
    worktree,
    promptArgs:
      prompt === undefined
        ? undefined
        : runner.agent?.continuation?.prompt?.(prompt, runner.destination.version),
    editedLater: excerpt.editedLater()?.map((file) => shortPath(file, located.summary.facts.cwd)),
    own: { ...own, staysShort: mended !== undefined && !isMended },
    offers,
    memory: excerpt.memory(),
    changedFiles: changedFiles(history, located, folder, excerpt.lastActivity),
    recap: excerpt.recap(),
    losesReadOnly: losesReadOnly(subject, intent),
    // Earlier releases remembered prompts too.
    rememberedArgs: lastingArguments(
      history.marks.get(session.ref).resumeArgs ?? [],
      runner.agent?.continuation?.options,
    ),
  };
}
