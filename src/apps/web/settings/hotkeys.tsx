import { RotateCcw } from 'lucide-react';
import { type KeyboardEvent, useState } from 'react';
import {
  COMMAND_NAMES,
  type CommandName,
  COMMANDS,
  defaultKey,
  takenBy,
  useBindings,
  useKeyLabels,
} from '../commands/commands.ts';
import { hotkeyOf, hotkeyProblem, NEEDS_MODIFIER } from '../commands/keys.ts';
import { Button, IconButton } from '../components/button.tsx';
import { Banner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { useWorkbench } from '../shell/workbench.ts';
import { changeSetting } from './fields.tsx';

function Hotkey({ name }: { readonly name: CommandName }) {
  const { keys } = useWorkbench().settings;
  const [recording, setRecording] = useState<{ problem?: string }>();
  const { title } = COMMANDS[name];
  const { commands } = useBindings();
  const label = useKeyLabels()(name);
  const shown = recording ? 'Press keys…' : label || 'None';

  /** Undefined brings back the default, which another command may have taken since. */
  function bind(hotkey: string | undefined): void {
    const wanted = hotkey ?? defaultKey(name);
    const holder = commands.get(wanted) ?? name;
    const problem = wanted && (holder === name ? hotkeyProblem(wanted) : takenBy(wanted, holder));
    if (problem) return setRecording({ problem });
    setRecording(undefined);
    attempt(() => changeSetting(['keys', name], hotkey));
  }

  function record(event: KeyboardEvent): void {
    if (!recording || event.key === 'Tab') return;
    event.preventDefault();
    event.stopPropagation();
    const hotkey = hotkeyOf(event.nativeEvent);
    if (hotkey) bind(hotkey);
    else if (event.key === 'Escape') setRecording(undefined);
    else if (event.key === 'Backspace' || event.key === 'Delete') bind('');
    else if (event.key.length === 1) setRecording({ problem: NEEDS_MODIFIER });
  }

  return (
    <li className="setting setting-line">
      <span className="grow">{title}</span>
      {name in keys && (
        <IconButton
          icon={RotateCcw}
          label={`Reset the hotkey of “${title}”`}
          onClick={() => bind(undefined)}
        />
      )}
      <Button
        className="hotkey"
        aria-label={`${title}: ${shown}`}
        data-takes-keys={recording && ''}
        data-is-unset={!label || undefined}
        onClick={({ currentTarget }) => {
          currentTarget.focus();
          setRecording({});
        }}
        onBlur={() => setRecording(undefined)}
        onKeyDown={record}
      >
        {shown}
      </Button>
      {recording?.problem && (
        <p className="setting-error" role="alert">
          {recording.problem}
        </p>
      )}
    </li>
  );
}

/** Of the settings file, which may have been edited by hand. */
export function SettingsProblems() {
  const { problem = [] } = useWorkbench();
  const problems = [problem, useBindings().problems].flat();
  return (
    problems.length > 0 && (
      <Banner tone="warning">
        {problems.map((one) => (
          <p key={one}>{one}</p>
        ))}
      </Banner>
    )
  );
}

export function Hotkeys() {
  return (
    <>
      <p className="muted">
        Choose a hotkey and press the new keys. Backspace leaves the command without one.
      </p>
      <ul>
        {COMMAND_NAMES.map((name) => (
          <Hotkey key={name} name={name} />
        ))}
      </ul>
    </>
  );
}
