import { RethreadError } from '../base/errors.ts';
import type { History } from '../history/history.ts';
import type { Project } from '../project/identity.ts';
import { type Note, originOf } from '../project/note.ts';
import { type OnIndexProgress, refreshRepository } from '../project/repository/repository-index.ts';
import { wrapContext } from '../session/attached-context.ts';
import { maskSecrets } from '../session/secrets/mask.ts';
import { estimateTokens } from '../session/tokens.ts';
import { type PackAttachment, readAttachment } from './attachments.ts';
import { SESSION_ITEM } from './choices.ts';
import { safeTitle } from './quoting.ts';
import { gistOf, suggestSessions } from './related.ts';
import { repositoryMap } from './repository-map.ts';
import { tokensOf } from './tokens.ts';

export interface PackItem {
  /** `memory`, `map`, `session:REF`, `file:PATH` or `message:REF#ID`. */
  readonly id: string;
  readonly kind: 'memory' | 'map' | 'session' | 'file' | 'message';
  readonly label: string;
  /** Masked. An item without text is not sent. */
  readonly text: string;
  /** An estimate for the item as it is sent, with its wrapping. */
  readonly tokens: number;
  readonly isOn: boolean;
  /** Why it has no text. */
  readonly problem?: string;
}

/** Plain data, so that the pack that was shown can be the one that is sent. */
export interface ContextPack {
  readonly project: Project;
  readonly items: readonly PackItem[];
  /** Of the items that are on. */
  readonly tokens: number;
}

export interface PackOptions {
  readonly attachments?: readonly PackAttachment[];
  /** The prompt so far. It chooses which sessions are offered, and changes nothing that is on. */
  readonly draft?: string;
  /** The ref of the session that the prompt goes to, which is not related to itself. */
  readonly session?: string;
  /** For sending: do not work out what is switched off. */
  readonly onlyOn?: boolean;
  readonly onProgress?: OnIndexProgress;
}

interface Candidate extends Pick<PackItem, 'id' | 'kind' | 'label' | 'isOn'> {
  readonly read: () => string | Promise<string>;
  readonly ifEmpty?: string;
}

const noteLine = (note: Note) =>
  ['-', maskSecrets(note.text).replaceAll('\n', '\n  '), ...originOf(note)].join(' ');

/** A project's notes as an agent is given them. */
export const notesText = (history: History, project: Project): string =>
  history.notes(project).list().map(noteLine).join('\n');

/** A standing item that cannot be read says so, and does not stop every prompt of the project. */
async function itemOf({ read, ifEmpty = 'It is empty.', ...item }: Candidate): Promise<PackItem> {
  const label = maskSecrets(item.label);
  const empty = { ...item, label, text: '', tokens: 0 };
  try {
    const text = maskSecrets(await read());
    if (!text) return { ...empty, problem: ifEmpty };
    return { ...item, label, text, tokens: estimateTokens(wrapContext(label, text)) };
  } catch (error) {
    if (error instanceof RethreadError) return { ...empty, problem: error.message };
    throw error;
  }
}

function sessionCandidates(
  history: History,
  project: Project,
  choices: ReadonlyMap<string, boolean>,
  options: PackOptions,
): Candidate[] {
  const chosen = [...choices]
    .filter(([id, isOn]) => isOn && id.startsWith(SESSION_ITEM))
    .map(([id]) => id.slice(SESSION_ITEM.length))
    .filter((ref) => ref !== options.session && history.catalog.find(ref));
  const offered = options.onlyOn ? [] : suggestSessions(history, project, options.draft, options.session);
  return [...new Set([...chosen, ...offered.map(({ ref }) => ref)])].map((ref) => {
    const session = history.session(ref);
    return {
      id: SESSION_ITEM + ref,
      kind: 'session',
      label: `Related session: ${safeTitle(session)}`,
      isOn: chosen.includes(ref),
      read: () => gistOf(history, session),
    };
  });
}

/** Everything that a prompt in this folder can carry. The repository is indexed only while its map is on. */
export async function contextPack(
  history: History,
  folder: string,
  options: PackOptions = {},
): Promise<ContextPack> {
  const project = history.projects.of(folder);
  const choices = history.local.contextChoices(project.keys);
  const hasMap = choices.get('map') ?? false;
  const candidates: Candidate[] = [
    {
      id: 'memory',
      kind: 'memory',
      label: 'Project memory',
      isOn: choices.get('memory') ?? true,
      ifEmpty: 'No notes yet.',
      read: () => notesText(history, project),
    },
    {
      id: 'map',
      kind: 'map',
      label: 'Repository map',
      isOn: hasMap,
      ifEmpty: hasMap ? 'No files.' : 'Not indexed yet.',
      async read() {
        if (hasMap) await refreshRepository(folder, history.env, options.onProgress);
        return repositoryMap(history, folder).text;
      },
    },
    ...sessionCandidates(history, project, choices, options),
    ...(options.attachments ?? [])

      .map((attachment) => {
        const { text, ...item } = readAttachment(history, folder, attachment);
        return { ...item, isOn: true, read: () => text };
      }),
  ];
  const distinct = [...new Map(candidates.map((candidate) => [candidate.id, candidate])).values()];
  const items = await Promise.all(distinct.filter(({ isOn }) => isOn || !options.onlyOn).map(itemOf));
  return { project, items, tokens: tokensOf(items) };
}

/** Exactly what goes before the prompt, in blocks that transcripts fold. Empty if nothing is on. */
export const renderPack = ({ items }: Pick<ContextPack, 'items'>): string =>
  items
    .filter(({ isOn, text }) => isOn && text)
    .map(({ label, text }) => wrapContext(label, text))
    .join('\n\n');
