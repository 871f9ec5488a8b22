import { ageOf, displayTitle } from '../../../core/session/labels.ts';
import { COMMANDS, runCommand, useKeyLabels } from '../commands/commands.ts';
import { attempt } from '../components/toast.tsx';
import { restore } from '../history/restore.ts';
import { useStream } from '../server/hooks.ts';
import { shortPath, useWorkbench } from './workbench.ts';

const FIRST_STEPS = ['history', 'newChat', 'newTerminal', 'newShell', 'palette'] as const;
const RECENT = 5;

/** Shown while a worktree has no tab. */
export function Welcome() {
  const workbench = useWorkbench();
  const { worktree } = workbench.workspace;
  const labelOf = useKeyLabels();
  const recent = { query: '', shelf: 'recent', limit: RECENT } as const;
  const here = useStream('history.watch', { ...recent, within: worktree }).value?.rows;
  const anywhere = useStream('history.watch', recent).value?.rows;
  const rows = here?.length === 0 ? anywhere : here;
  if (!rows) return null;
  return (
    <div className="welcome">
      <img src="/icon.svg" alt="" width={40} height={40} />
      <h2>Find any conversation, and carry on with it</h2>
      <div className="welcome-list">
        {FIRST_STEPS.map((name) => (
          <button key={name} type="button" className="row" onClick={() => runCommand(name)}>
            <span className="grow truncate">{COMMANDS[name].title}</span>
            {labelOf(name) && <kbd>{labelOf(name)}</kbd>}
          </button>
        ))}
      </div>
      {rows.length > 0 && (
        <div className="welcome-list">
          <h3 className="truncate">
            Recent in {rows === here ? shortPath(workbench, worktree) : 'other folders'}
          </h3>
          {rows.map(({ session }) => (
            <button
              key={session.ref}
              type="button"
              className="row"
              onClick={() => attempt(() => restore({ ref: session.ref }))}
            >
              <span className="grow truncate">{displayTitle(session)}</span>
              <span className="muted">{ageOf(session.updatedAt)}</span>
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
