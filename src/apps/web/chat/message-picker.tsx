// Chooses which earlier messages go with the next prompt.
import { Brain } from 'lucide-react';
import { useState } from 'react';
import type { AttachSelection } from '../../../core/continuity/attach.ts';
import { aboutTokens, counted } from '../../../core/session/labels.ts';
import { ask } from '../components/ask.tsx';
import { Button } from '../components/button.tsx';
import { Dialog, DialogActions } from '../components/dialog.tsx';
import { Segments } from '../components/segments.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useCall } from '../server/hooks.ts';
import { showText } from './sent-text.tsx';
import type { ChatProps } from './use-chat.ts';

const SELECTIONS = [
  { value: 'none', label: 'None' },
  { value: 'last-2', label: 'Last 2' },
  { value: 'last-10', label: 'Last 10' },
  { value: 'all', label: 'All' },
  { value: 'picked', label: 'Pick…' },
] as const;

interface PickProps {
  readonly id: string;
  readonly initial: readonly string[];
  readonly answer: (picked?: readonly string[]) => void;
}

function PickDialog({ id, initial, answer }: PickProps) {
  const { value: messages = [] } = useCall('chat.attachable', { id });
  const [picked, setPicked] = useState(initial);
  const tokens = useCall('chat.previewEarlier', { id, selection: { picked } }).value?.tokens ?? 0;
  return (
    <Dialog title="Attach earlier messages" onClose={() => answer()}>
      <div className="dialog-body message-list">
        {messages.map((message) => (
          <label key={message.id} className="row">
            <input
              type="checkbox"
              checked={picked.includes(message.id)}
              onChange={({ target }) =>
                setPicked(
                  target.checked ? [...picked, message.id] : picked.filter((one) => one !== message.id),
                )
              }
            />
            <strong>{message.role === 'user' ? 'You' : 'Agent'}</strong>
            <span className="grow truncate">{message.preview}</span>
          </label>
        ))}
      </div>
      <DialogActions>
        <span className="grow muted">{`${picked.length} picked, ${aboutTokens(tokens)}`}</span>
        <Button tone="primary" onClick={() => answer(picked)}>
          Attach
        </Button>
      </DialogActions>
    </Dialog>
  );
}

export function MessagePicker({ id, view: { selection } }: ChatProps) {
  const { value: chosen, error } = useCall(
    'chat.previewEarlier',
    selection === 'none' ? null : { id, selection },
  );
  const onChange = (next: AttachSelection) =>
    attempt(() => api.call('chat.selectEarlier', { id, selection: next }));
  async function pick(): Promise<void> {
    const picked = await ask<readonly string[]>((answer) => (
      <PickDialog id={id} initial={chosen?.ids ?? []} answer={answer} />
    ));
    if (picked) onChange(picked.length > 0 ? { picked } : 'none');
  }
  return (
    <section className="message-picker" aria-label="Memory">
      <span className="row muted">
        <Brain aria-hidden /> Attach earlier messages
      </span>
      <Segments
        label="Messages to attach"
        value={typeof selection === 'string' ? selection : 'picked'}
        segments={SELECTIONS}
        onChange={(next) => (next === 'picked' ? void pick() : onChange(next))}
      />
      <span className="muted" role="status">
        {error ?? (chosen?.text && `${counted(chosen.ids.length, 'message')}, ${aboutTokens(chosen.tokens)}`)}
      </span>
      {chosen?.text && (
        <button
          type="button"
          className="link"
          title={chosen.text.slice(0, 600)}
          onClick={() => showText('What will be attached', chosen.text)}
        >
          Preview
        </button>
      )}
    </section>
  );
}
