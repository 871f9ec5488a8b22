// The project's context that goes with every prompt. What is shown here is what is sent.
import { Layers } from 'lucide-react';
import { useRef, useState } from 'react';
import type { ContextPack } from '../../../core/context/pack.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';
import { aboutTokens, SentText } from './memory-picker.tsx';

/** It is followed only while a message could be sent. A pack that cannot be made holds up none. */
export function usePack(id: string, isFollowed: boolean): { pack?: ContextPack; isLoaded: boolean } {
  const { value, error } = useStream('chat.pack', isFollowed ? { id } : null);
  const last = useRef(value);
  last.current = value ?? last.current;
  return { pack: last.current, isLoaded: last.current !== undefined || error !== undefined };
}

export function PackButton({
  id,
  pack: { items, tokens },
}: {
  readonly id: string;
  readonly pack: ContextPack;
}) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button
        tone="quiet"
        icon={Layers}
        className="pack-button"
        title="What goes with every message"
        onClick={() => setIsOpen(true)}
      >
        <span data-is-empty={tokens === 0}>
          {tokens > 0 ? `Context: ${aboutTokens(tokens)}` : 'No context'}
        </span>
      </Button>
      {isOpen && (
        <Dialog title="Sent with every message" onClose={() => setIsOpen(false)}>
          <div className="dialog-body stack chat-scroll">
            {items.map(({ id: item, label, text, isOn, problem, tokens: own }) => (
              <div key={item} className="pack-item">
                <label className="choice">
                  <input
                    type="checkbox"
                    defaultChecked={isOn}
                    onChange={({ target }) =>
                      attempt(() => api.call('chat.switchPackItem', { id, item, isOn: target.checked }))
                    }
                  />
                  {label}
                  <small>{problem ?? aboutTokens(own)}</small>
                </label>
                {text && (
                  <details>
                    <summary className="muted">Show the text</summary>
                    <SentText text={text} />
                  </details>
                )}
              </div>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
