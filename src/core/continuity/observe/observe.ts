// The one place where facts are gathered for the planner. It changes nothing.
import { randomUUID } from 'node:crypto';
import type { ResumeTarget } from '../../agents/agent.ts';
import type { Written } from '../../agents/continuation.ts';
import { findProfile, profileLabel, programOf, readOnlySetupOf } from '../../agents/profiles.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import type { History, Located } from '../../history/history.ts';
import { countMasks } from '../../session/secrets/tally.ts';
import { lastingArguments } from '../arguments.ts';
import { asDocument } from '../digest.ts';
import { Excerpt, logPlace } from '../excerpt.ts';
import { attachmentFile, attachmentPrompt, newSessionOf, openingArgs } from '../new-session.ts';
import type { Intent } from '../plan.ts';
import { restorationsOf } from '../restoration.ts';
import type { Offer, Offers, OwnSession, Situation } from '../situation.ts';
import { changedFiles, observeFolder } from './folder.ts';
import { countBehind, wholeCopyOf } from './own-file.ts';
import { type Runner, runnerFor } from './target.ts';

interface Subject {
  readonly history: History;
  readonly located: Located;
  readonly runner: Runner;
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
function openIn({ history, located, runner }: Subject): string | undefined {
  const { session, origin } = located;
  if (history.local.isClaimed(session.ref)) return 'another Rethread terminal or chat';
  return runner.agent?.continuation?.openIn?.(new StoreScan(origin.store.root), session.id);
}

function observeOwn(subject: Subject, intent: Intent): OwnSession {
  const { history, located, runner } = subject;
  const { agent, target, destination } = runner;
  if (!agent || !target.isOwn)
    return { resume: { refused: `${target.label} cannot resume this session on a terminal.` } };
  const behind = countBehind(history, located, runner);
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
    openIn: openIn(subject),
    behind,
  };
}

function observeOffers(
  subject: Subject,
  own: OwnSession,
  excerpt: Excerpt,
  { budget, attach }: Intent,
): Offers {
  const { history, located, runner } = subject;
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
  const digest = records || attach ? undefined : excerpt.digest(budget);
  const file = attachmentFile(history, session, newId);
  return {
    newId,
    fork: isResumable ? can.fork?.(resumeTarget(subject), newId) : undefined,
    records,
    text: offer(can.write?.(blank, [], destination)),
    attach: can.start?.(attachmentPrompt, file, newId),
    attachment: attach && excerpt.attachment(attach),
    digest: digest && {
      tokens: digest.tokens,
      masked: countMasks(asDocument(digest)),
      leftOut: digest.leftOut,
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
  const folder = observeFolder(history, located, intent.cwd);
  const runner = runnerFor(history, located, folder.path, intent.to);
  const subject = { history, located, runner };
  const own = observeOwn(subject, intent);
  const copy = own.behind && intent.action !== 'fork' ? wholeCopyOf(history, session.ref) : undefined;
  if (copy) return { ...observe(history, { ...intent, ref: copy }), superseded: session.ref };
  const excerpt = new Excerpt(history, located, intent.at);
  const mayCopy = intent.action === 'fork' || !!own.behind || (folder.isMoved && !own.folderArgs);
  const installed = history.profiles.filter(
    (profile) =>
      profile.agent && profile.name !== runner.target.profile && programOf(profile, history.env).file,
  );
  return {
    session,
    subagent: asked === located ? undefined : asked.session.ref,
    target: runner.target,
    others: installed.map((profile) => ({ profile: profile.name, label: profileLabel(profile) })),
    folder,
    own,
    offers: mayCopy ? observeOffers(subject, own, excerpt, intent) : { newId: '' },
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
