// The choice of agent, kind, model and mode.
import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ChatAgent, ChatView, SessionKind } from '../../../live/chat/model.ts';
import type { TabView } from '../../../live/workspace/views.ts';
import { confirm } from '../components/ask.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { stopFirst } from './chat-header.tsx';

interface PickerProps {
  readonly label: string;
  readonly value: string;
  /** The name of the value. */
  readonly shown: string;
  readonly isDisabled?: boolean;
  readonly onChange: (value: string) => unknown;
  readonly children: ReactNode;
}

/** The browser's own list, under a label that is only as wide as the value. */
function Picker({ label, value, shown, isDisabled, onChange, children }: PickerProps) {
  return (
    <span className="picker">
      <span className="truncate" aria-hidden>
        {shown}
      </span>
      <ChevronDown aria-hidden />
      <select
        aria-label={label}
        title={label}
        value={value}
        disabled={isDisabled}
        onChange={({ target }) => attempt(() => onChange(target.value))}
      >
        {children}
      </select>
    </span>
  );
}

/** Agents offer several settings whose values say nothing by themselves. */
const shownChoice = (label: string, value: string) =>
  /^(?:on|off|default|auto|none)$/i.test(value) ? `${label}: ${value.toLowerCase()}` : value || label;

const KINDS = { agent: 'Agent', chat: 'Chat' };

const mayPromote = (label: string) =>
  confirm({
    title: 'Promote to an Agent session?',
    body: (
      <p>
        {label} keeps this conversation, and can then edit files and run commands. It cannot become a Chat
        again.
      </p>
    ),
    action: 'Promote',
  });

interface ControlsProps {
  readonly tab: TabView;
  readonly view: ChatView;
  readonly agents: readonly ChatAgent[];
}

export function Controls({ tab, view, agents }: ControlsProps) {
  const { id } = tab;
  const { profile, agentLabel, kind, isNew, choices } = view;
  const isPreparing = view.state === 'preparing';
  const optionsOf = (isReady: boolean) =>
    agents
      .filter(({ problem }) => !problem === isReady)
      .map(({ name, label }) => (
        <option key={name} value={name}>
          {label}
        </option>
      ));

  async function chooseKind(next: SessionKind): Promise<void> {
    if (!isNew && !((await mayPromote(agentLabel)) && (await stopFirst(tab, view, 'promote')))) return;
    await api.call('chat.chooseKind', { id, kind: next });
  }

  return (
    <>
      <Picker
        label="Agent"
        value={profile}
        shown={agentLabel}
        onChange={async (next) =>
          (await stopFirst(tab, view, 'switch')) && api.call('chat.chooseAgent', { id, profile: next })
        }
      >
        {optionsOf(true)}
        <optgroup label="Not installed">{optionsOf(false)}</optgroup>
      </Picker>
      {(kind === 'chat' || (isNew && view.offersChat)) && (
        <Picker
          label="Kind of session"
          value={kind}
          shown={KINDS[kind]}
          isDisabled={isPreparing}
          onChange={(next) => chooseKind(next === 'chat' ? 'chat' : 'agent')}
        >
          <option value="agent">{isNew ? 'Agent: can edit and run' : 'Promote to Agent…'}</option>
          <option value="chat">Chat: can only read</option>
        </Picker>
      )}
      {choices.map(({ id: choice, label, value, options }) => (
        <Picker
          key={choice}
          label={label}
          value={value}
          shown={shownChoice(label, options.find((option) => option.value === value)?.label ?? value)}
          isDisabled={isPreparing}
          onChange={(next) => api.call('chat.choose', { id, choice, value: next })}
        >
          {options.map((option) => (
            <option key={option.value} value={option.value} title={option.description}>
              {option.label}
            </option>
          ))}
        </Picker>
      ))}
    </>
  );
}
