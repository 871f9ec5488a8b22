import { RotateCcw } from 'lucide-react';
import { type KeyboardEvent, useState } from 'react';
import { boundKey, COMMAND_NAMES, type CommandName, COMMANDS } from '../commands/commands.ts';
import { hotkeyOf, keyLabel } from '../commands/keys.ts';
import { Button, IconButton } from '../components/button.tsx';
import { attempt } from '../components/toast.tsx';
import { useWorkbench } from '../shell/workbench.ts';
import { changeSetting } from './fields.tsx';

function Hotkey({ name }: { readonly name: CommandName }) {
  const { keys } = useWorkbench().settings;
  const [recording, setRecording] = useState<{ problem?: string }>();
  const { title } = COMMANDS[name];
  const label = keyLabel(boundKey(name, keys));
  const shown = recording ? 'Press keys…' : label || 'None';

  /** Undefined brings back the default, which another command may have taken since. */
  function bind(hotkey: string | undefined): void {
    const wanted = hotkey ?? boundKey(name, {});
    const holder =
      wanted && COMMAND_NAMES.find((other) => other !== name && boundKey(other, keys) === wanted);
    if (holder)
      return setRecording({ problem: `${keyLabel(wanted)} is taken by “${COMMANDS[holder].title}”.` });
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
    else if (event.key.length === 1)
      setRecording({ problem: 'Hold Ctrl, Alt or Command too, or use a function key.' });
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
