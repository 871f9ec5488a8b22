// Which of a session's texts is its title. docs/titles.md gives the rules in words.
import { beforeContext } from '../attached-context.ts';
import type { Clue } from '../entries.ts';
import { asTitle } from '../model.ts';
import { maskSecrets } from '../secrets/mask.ts';
import type { TitleSources } from './clues.ts';
import { errorIn, gistOf, IN_SIGHT, weightInSight } from './gist.ts';
import {
  isAboutRoutine,
  isFiller,
  isFollowUp,
  isPlaceholder,
  leansOnContext,
  weightOf,
} from './vocabulary.ts';

/** What the rest of the history adds. */
export interface Surroundings {
  /** Of the sessions that begin most like this one. */
  readonly openings?: readonly string[];
  /** The session that this one was forked or handed off from. */
  readonly parent?: { readonly title: string; readonly sources: TitleSources; readonly isHandoff: boolean };
}

const promptsOf = (clues: readonly Clue[]) =>
  clues.flatMap(({ kind, text }) => (kind === 'prompt' ? text : []));

const plainTitle = (given = '') => asTitle(beforeContext(given));

/** Some agents call a session by the first characters that were sent, template and all. */
function isEcho(title: string, firstPrompt = ''): boolean {
  const start = title.replace(/(?:…|\.{3})$/, '');
  const isCut = start !== title || title.length >= 50;
  return /^<[a-z][\w-]*>/.test(title) || (isCut && asTitle(firstPrompt).startsWith(start.slice(0, 100)));
}

const isGoodSuggestion = (title: string, firstPrompt = '') =>
  title !== '' && title !== asTitle(firstPrompt) && !isEcho(title, firstPrompt) && !isPlaceholder(title);

/** Whether it starts with the parent's own first prompt, or with one such as "carry on". */
function carriesOn(firstPrompt: string | undefined, parent: TitleSources): boolean {
  if (firstPrompt === undefined) return true;
  const { text, weight } = gistOf(firstPrompt);
  return weight < 2 || text === gistOf(promptsOf(parent.clues)[0] ?? '').text;
}

/** A word or two, in any language. Bytes are counted, because a character outside the Latin alphabet says more. */
const isTiny = (text: string) => new TextEncoder().encode(text).length < 12;

const isEmpty = (text: string) => isTiny(text) || isFiller(text);

/** The branch comes first, because it tells the most. Its owner and date go, and words that would leave the job no room. */
function onBranch(job: string, branch: string | undefined): string {
  if (!branch) return job;
  const whole = branch.replace(/^(?:.*\/)?(?:\d{6,}-)?/, '');
  const start = /^.{12,24}(?<![-_](?:and|or|for|to|not))(?=[-_])/.exec(whole)?.[0];
  return asTitle(`${whole.length > 26 && start ? start : whole}: ${job}`);
}

/** Whether what a list shows of it could be said of many sessions. */
function isVague(title: string): boolean {
  const weight = weightInSight(title);
  return leansOnContext(title.slice(0, IN_SIGHT)) ? weight < 3 : title.length > IN_SIGHT && weight < 2;
}

/** The title that a clue gives, if it has enough telling words. What came later has no say in that. */
function titleIn(clues: readonly Clue[], at: number, openings?: readonly string[]): string | undefined {
  const { kind, text } = clues[at]!;
  if (kind === 'branch') return undefined;
  if (kind === 'commit' || kind === 'pull-request')
    return weightOf(text) >= 2 && !/^(?:Merge |Initial |style\b)/.test(text)
      ? asTitle(maskSecrets(text))
      : undefined;
  const { text: title, weight, skipped } = gistOf(text, openings);
  if (kind === 'plan') return weight > 0 ? title : undefined;
  if (isTiny(title)) return undefined;
  const before = clues.slice(0, at);
  const requests = promptsOf(before).filter((prompt) => !isEmpty(gistOf(prompt, openings).text)).length;
  const branch = before.find((clue) => clue.kind === 'branch')?.text;
  // What is typed after a review is mostly about one of its findings.
  const isAfterReview = /\breview\b/i.test(promptsOf(before)[0]?.slice(0, IN_SIGHT) ?? '');
  if (requests === 0 && kind === 'prompt' && !(isAfterReview && branch)) {
    if (weight < (isAboutRoutine(title) ? 2 : 1)) return undefined;
    return isVague(title) ? (outcomeOf(clues, at) ?? onBranch(title, branch)) : title;
  }
  // A later prompt is often about a detail, and a branch's name would then say more.
  const isAside = kind === 'interjection' || skipped > 1 || isAfterReview || isFollowUp(text);
  if (branch) return !isAside && requests <= 1 && weightInSight(title) >= 3 ? title : undefined;
  return weight >= (isAside ? 4 : 2) ? title : undefined;
}

/** The title of the plan, commit or pull request that a prompt led to before the next prompt. */
function outcomeOf(clues: readonly Clue[], at: number): string | undefined {
  for (let next = at + 1; next < clues.length && clues[next]!.kind !== 'prompt'; next++) {
    const title = clues[next]!.kind !== 'interjection' && titleIn(clues, next);
    if (title) return title;
  }
  return undefined;
}

/** Clues count in the order in which they came, so nothing that is added to a session can displace a title that is not vague. */
function firstTelling(clues: readonly Clue[], openings?: readonly string[]): string | undefined {
  for (const [at, { kind }] of clues.entries()) {
    const title = titleIn(clues, at, openings);
    if (!title) continue;
    // A pull request that is opened in the same turn sums up the commits before it.
    const next = clues.findIndex((clue, place) => place > at && !['commit', 'branch'].includes(clue.kind));
    const isSummedUp = kind === 'commit' && clues[next]?.kind === 'pull-request';
    return (isSummedUp && titleIn(clues, next)) || title;
  }
  return undefined;
}

/** For a session in which nothing is telling yet: its branch, and the routine job that was asked for. */
function standIn(
  prompts: readonly string[],
  branch: string | undefined,
  openings?: readonly string[],
): string {
  const gists = (others?: readonly string[]) =>
    prompts.flatMap((prompt) => gistOf(prompt, others).text || errorIn(prompt) || []);
  const own = gists(openings);
  const said = own.length > 0 ? own : gists();
  const job = said.find((text) => !isFiller(text));
  if (job) return onBranch(job, branch);
  return branch ?? (asTitle(said[0] ?? prompts[0] ?? '') || 'Untitled');
}

export function chooseTitle(sources: TitleSources, { openings, parent }: Surroundings = {}): string {
  const { clues, branch } = sources;
  const [name, suggested] = [plainTitle(sources.name), plainTitle(sources.suggestedTitle)];
  const prompts = promptsOf(clues);
  if (name && !isEcho(name, prompts[0])) return name;
  const inherited = parent && carriesOn(prompts[0], parent.sources) ? parent.title : undefined;
  // What another agent makes of "carry on" is no better than the title that the work already has.
  if (inherited && parent?.isHandoff) return inherited;
  if (isGoodSuggestion(suggested, prompts[0])) return suggested;
  return (
    inherited ??
    firstTelling(clues, openings) ??
    ((prompts.length === 0 && suggested) || standIn(prompts, branch, openings))
  );
}
