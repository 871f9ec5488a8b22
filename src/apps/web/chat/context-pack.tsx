import { Layers } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { ContextPack, PackItem } from '../../../core/context/pack.ts';
// What goes with the next message. What is shown here is what is sent.
import { tokensOf } from '../../../core/context/tokens.ts';
import type { AttachSelection } from '../../../core/continuity/attach.ts';
import { aboutTokens } from '../../../core/session/labels.ts';
import { switchContextItem } from '../../slash/context.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useCall, useStream } from '../server/hooks.ts';
import { SentText } from './sent-text.tsx';
import type { ChatProps } from './use-chat.ts';

interface FollowedPack {
  readonly pack?: ContextPack;
  /** Until then, a message waits. */
  readonly isLoaded: boolean;
  readonly reload: () => void;
}

/** It is followed only while a message could be sent. A pack that cannot be made holds up none. */
export function usePack(id: string, isFollowed: boolean): FollowedPack {
  const [round, setRound] = useState(0);
  const asked = { id, round };
  const { value, isCurrent } = useStream('chat.pack', isFollowed ? asked : null);
  const last = useRef(value);
  last.current = value ?? last.current;
  const isLoaded = isFollowed ? isCurrent : last.current !== undefined;
  return { pack: last.current, isLoaded, reload: () => setRound((before) => before + 1) };
}

interface PackProps extends ChatProps {
  readonly followed: FollowedPack;
  /** The earlier messages that are attached. */
  readonly memory: AttachSelection;
  readonly forgetEarlier: () => void;
  readonly isOpen: boolean;
  readonly setIsOpen: (isOpen: boolean) => void;
}

export function PackButton({ id, view, followed, memory, forgetEarlier, isOpen, setIsOpen }: PackProps) {
  const { pack, isLoaded, reload } = followed;
  // Files are read again for each look.
  const asked = { id, memory, files: view.attachments, isOpen };
  const hasExtras = memory !== 'none' || view.attachments.length > 0;
  const { value: extras = [] } = useCall('chat.extras', hasExtras ? asked : null);
  const items = [...(pack?.items ?? []), ...extras];
  const tokens = tokensOf(items);

  // A switch shows at once, and gives way to the pack that follows it.
  const [switched, setSwitched] = useState<Readonly<Record<string, boolean>>>({});
  useEffect(() => {
    if (isLoaded) setSwitched({});
  }, [isLoaded]);
  function switchItem(item: PackItem, isOn: boolean): void {
    attempt(() => switchContextItem({ client: api, id, forgetEarlier }, item, isOn));
    setSwitched({ ...switched, [item.id]: isOn });
    reload();
  }

  return (
    <>
      <Button
        tone="quiet"
        icon={Layers}
        className="pack-button"
        title="What goes with the next message"
        onClick={() => setIsOpen(true)}
      >
        <span data-is-empty={tokens === 0}>
          {tokens > 0 ? `Context: ${aboutTokens(tokens)}` : 'No context'}
        </span>
      </Button>
      {isOpen && (
        <Dialog title="Sent with the next message" onClose={() => setIsOpen(false)}>
          <div className="dialog-body stack chat-scroll">
            {items.map((item) => (
              <div key={item.id} className="pack-item">
                <label className="choice">
                  <input
                    type="checkbox"
                    checked={switched[item.id] ?? item.isOn}
                    onChange={({ target }) => switchItem(item, target.checked)}
                  />
                  {item.label}
                  <small>{item.problem ?? aboutTokens(item.tokens)}</small>
                </label>
                {item.text && (
                  <details>
                    <summary className="muted">Show the text</summary>
                    <SentText text={item.text} />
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
