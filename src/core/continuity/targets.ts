import { canChat, type Profile, profileLabel, programOf, runsOnTerminal } from '../agents/profiles.ts';
import type { History } from '../history/history.ts';

export interface HandoffTarget {
  readonly profile: string;
  readonly label: string;
  readonly isInstalled: boolean;
  /** It is the session's own. */
  readonly isOwn: boolean;
}

/**
 * The profiles that could carry a session on: the installed ones first, and among those the one last used first.
 * An ACP program that is known only from the settings can do so only in a chat.
 */
export function handoffTargets(
  history: History,
  own: string,
  open: 'terminal' | 'chat' | 'none' = 'terminal',
): HandoffTarget[] {
  const used = [...new Set(history.catalog.rows.map(({ agent }) => agent))];
  const recency = ({ agent }: Profile) =>
    used.includes(agent?.name ?? '') ? used.indexOf(agent?.name ?? '') : used.length;
  const programFor = (profile: Profile) =>
    open === 'chat' && profile.acp?.length ? { ...profile, command: profile.acp[0] } : profile;
  return history.profiles
    .filter((profile) => runsOnTerminal(profile) || (open === 'chat' && canChat(profile)))
    .sort((a, b) => recency(a) - recency(b))
    .map((profile) => ({
      profile: profile.name,
      label: profileLabel(profile),
      isInstalled: programOf(programFor(profile), history.env).file !== undefined,
      isOwn: profile.name === own,
    }))
    .sort((a, b) => Number(b.isInstalled) - Number(a.isInstalled));
}
