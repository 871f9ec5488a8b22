import { COMMANDS, runCommand, useKeyLabels } from '../commands/commands.ts';

const FIRST_STEPS = ['newChat', 'history', 'palette', 'settings'] as const;

export function Welcome() {
  const labelOf = useKeyLabels();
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
    </div>
  );
}
