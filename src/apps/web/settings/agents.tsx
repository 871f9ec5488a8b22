import { Pencil, Plus } from 'lucide-react';
import { useState } from 'react';
import { string } from '../../../core/base/json.ts';
import type { AgentSettings } from '../../../core/base/settings.ts';
import { counted } from '../../../core/session/labels.ts';
import { ask, confirm } from '../components/ask.tsx';
import { Button, IconButton } from '../components/button.tsx';
import { Dialog, DialogActions } from '../components/dialog.tsx';
import { Badge, Banner } from '../components/notices.tsx';
import { useWorkbench } from '../shell/workbench.ts';
import { changeSetting, linesOf, reasonOf } from './fields.tsx';

const FIELDS = [
  {
    name: 'base',
    label: 'Profile of',
    help: 'A built-in agent, such as claude. Empty for any other ACP program.',
  },
  { name: 'command', label: 'Program', help: 'In place of the one on PATH.' },
  { name: 'home', label: 'Home folder', help: 'Where this profile keeps its sessions and its sign-in.' },
  { name: 'args', label: 'Arguments', help: 'One to a line.', hasLines: true },
  {
    name: 'acp',
    label: 'ACP command',
    help: 'The program, then its arguments, one to a line.',
    hasLines: true,
  },
  {
    name: 'chatArgs',
    label: 'Arguments for a Chat',
    help: 'Those that keep it from editing and running anything, one to a line.',
    hasLines: true,
  },
  {
    name: 'env',
    label: 'Environment',
    help: 'NAME=value, one to a line. It is stored in the settings file.',
    hasLines: true,
  },
] as const;

const textsOf = ({ base, command, home, args, acp, chatArgs, env = {} }: AgentSettings) => ({
  base,
  command,
  home,
  args: args?.join('\n'),
  acp: acp?.join('\n'),
  chatArgs: chatArgs?.join('\n'),
  env: Object.entries(env)
    .map(([name, value]) => `${name}=${value}`)
    .join('\n'),
});

function variableOf(line: string): [name: string, value: string] {
  const [, name, value = ''] = /^([^=\s]+)=(.*)$/.exec(line) ?? [];
  if (!name) throw new Error(`"${line}" is not NAME=value.`);
  return [name, value];
}

function settingsOf(form: FormData): AgentSettings {
  const text = (name: string) => string(string(form.get(name))?.trim());
  const lines = (name: string) => (text(name) ? linesOf(text(name) ?? '') : undefined);
  const env = lines('env')?.map(variableOf);
  return {
    base: text('base'),
    command: text('command'),
    home: text('home'),
    args: lines('args'),
    acp: lines('acp'),
    chatArgs: lines('chatArgs'),
    env: env && Object.fromEntries(env),
  };
}

const labelOf = (key: string) => FIELDS.find(({ name }) => key.endsWith(`.${name}`))?.label ?? 'Name';

function AgentDialog({ name, onClose }: { readonly name?: string; readonly onClose: () => void }) {
  const { settings, agents } = useWorkbench();
  const [error, setError] = useState<string>();
  const own = name === undefined ? undefined : settings.agents[name];
  const texts = textsOf(own ?? {});
  const finish = (work: () => Promise<void>) =>
    void work().then(onClose, (failure: unknown) => setError(reasonOf(failure, labelOf)));

  async function save(form: FormData): Promise<void> {
    const key = name ?? string(form.get('name'))?.trim() ?? '';
    if (!name && agents.some((agent) => agent.name === key))
      throw new Error(`There is already an agent called "${key}".`);
    if (!key) throw new Error('Give it a name.');
    const given = settingsOf(form);
    const isBuiltIn = !own?.base && agents.some((agent) => agent.name === key && agent.hasTerminal);
    if (!isBuiltIn && !given.base && !given.acp) throw new Error('Fill in “Profile of” or “ACP command”.');
    await changeSetting(['agents', key], { ...own, ...given });
  }

  async function remove(key: string): Promise<void> {
    const body = <p>Its program, arguments and environment leave the settings file. Its sessions stay.</p>;
    if (await confirm({ title: `Remove the settings of ${key}?`, body, action: 'Remove', tone: 'danger' }))
      finish(() => changeSetting(['agents', key]));
  }

  return (
    <Dialog title={name ? `Agent: ${name}` : 'Add an agent or profile'} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          finish(() => save(form));
        }}
      >
        <div className="dialog-body stack">
          {!name && (
            <label className="field">
              Name
              <input className="input" name="name" required data-autofocus />
            </label>
          )}
          {FIELDS.map((field) => {
            const Control = 'hasLines' in field ? 'textarea' : 'input';
            return (
              <label key={field.name} className="field">
                {field.label}
                <Control
                  className="input"
                  name={field.name}
                  spellCheck={false}
                  defaultValue={texts[field.name]}
                />
                <small>{field.help}</small>
              </label>
            );
          })}
        </div>
        {error && <Banner tone="danger">{error}</Banner>}
        <DialogActions>
          {name && own && (
            <Button tone="quiet" className="apart" onClick={() => void remove(name)}>
              Remove these settings
            </Button>
          )}
          <Button onClick={onClose}>Cancel</Button>
          <Button tone="primary" type="submit">
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}

const edit = (name?: string) => void ask((answer) => <AgentDialog name={name} onClose={() => answer()} />);

export function Agents() {
  const { agents, settings } = useWorkbench();
  const isCustomised = (name: string) => Object.hasOwn(settings.agents, name);
  const absent = agents.filter(({ name, isInstalled }) => !isInstalled && !isCustomised(name));
  const list = (shown: typeof agents) => (
    <ul>
      {shown.map(({ name, label, isInstalled, hasTerminal }) => (
        <li key={name} className="setting setting-line">
          <span className="grow truncate">{label}</span>
          {isCustomised(name) && <Badge tone="accent">customised</Badge>}
          {isInstalled ? (
            <Badge tone="success">installed</Badge>
          ) : (
            <Badge>{hasTerminal || isCustomised(name) ? 'not installed' : 'history only'}</Badge>
          )}
          <IconButton icon={Pencil} label={`Edit ${label}`} onClick={() => edit(name)} />
        </li>
      ))}
    </ul>
  );
  return (
    <>
      {list(agents.filter((agent) => !absent.includes(agent)))}
      {absent.length > 0 && (
        <details>
          <summary className="muted">{counted(absent.length, 'other agent')}</summary>
          {list(absent)}
        </details>
      )}
      <Button icon={Plus} onClick={() => edit()}>
        Add an agent or profile
      </Button>
    </>
  );
}
