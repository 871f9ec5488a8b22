import {
  Archive,
  ArchiveRestore,
  ArrowRightLeft,
  Download,
  GitFork,
  Pencil,
  Play,
  SquareTerminal,
  Star,
  StarOff,
  Terminal,
  Trash2,
  Undo2,
} from 'lucide-react';
import type { Session } from '../../../core/session/model.ts';
import type { MenuEntry } from '../components/menu.tsx';
import { carryOn, carryOnWhereItStopped, copyResumeCommand, handOff } from './carry-on.tsx';
import { deleteSessions, rename, toggleArchived, toggleFavorite } from './organise.tsx';
import { restoreInTerminal } from './restore.ts';
import { exportSession } from './transfer.tsx';

/** The ways to take a session elsewhere. */
export const outgoingEntries = (ref: string): MenuEntry[] => [
  { label: 'Carry on where it stopped…', icon: Play, run: () => carryOnWhereItStopped(ref) },
  { label: 'Fork…', icon: GitFork, run: () => carryOn({ action: 'fork', ref }) },
  { label: 'Hand off…', icon: ArrowRightLeft, run: () => handOff(ref) },
  { label: 'Copy resume command', icon: Terminal, run: () => copyResumeCommand(ref) },
  { label: 'Export…', icon: Download, run: () => exportSession(ref) },
];

/** Everything that can be done with a session, but for restoring it as a chat. */
export function sessionEntries(session: Session): MenuEntry[] {
  const { ref, favorite, archived, sourceGone } = session;
  return [
    { label: 'Restore in a terminal', icon: SquareTerminal, run: () => restoreInTerminal(ref) },
    sourceGone && { label: 'Put back…', icon: Undo2, run: () => carryOn({ action: 'put-back', ref }) },
    ...outgoingEntries(ref),
    'separator',
    { label: 'Rename…', icon: Pencil, run: () => rename(session) },
    {
      label: favorite ? 'Remove from favorites' : 'Add to favorites',
      icon: favorite ? StarOff : Star,
      run: () => toggleFavorite(session),
    },
    {
      label: archived ? 'Unarchive' : 'Archive',
      icon: archived ? ArchiveRestore : Archive,
      run: () => toggleArchived(session),
    },
    'separator',
    { label: 'Delete…', icon: Trash2, isDangerous: true, run: () => deleteSessions([ref]) },
  ];
}
