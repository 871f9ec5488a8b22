// What goes with the next message. What is shown here is what is sent.
import { Layers } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { PackItem } from '../../../core/context/pack.ts';
import { tokensOf } from '../../../core/context/tokens.ts';
import { aboutTokens } from '../../../core/session/labels.ts';
import type { FollowedChat } from '../../chat/followed-chat.ts';
import { switchContextItem } from '../../slash/context.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { attempt } from '../components/toast.tsx';
import { useCall } from '../server/hooks.ts';
import { SentText } from './sent-text.tsx';

interface PackProps {
  readonly chat: FollowedChat;
  readonly isOpen: boolean;
  readonly setIsOpen: (isOpen: boolean) => void;
}

export function PackButton({ chat, isOpen, setIsOpen }: PackProps) {
  const { id, pack } = chat;
  const { selection, attachments } = chat.view;
  // The server needs only the id. The rest makes the call again, so that files are read afresh for each look.
  const asked = { id, selection, attachments, isOpen };
  const hasExtras = selection !== 'none' || attachments.length > 0;
  const { value: extras = [] } = useCall('chat.extras', hasExtras ? asked : null);
  const items = [...(pack.value?.items ?? []), ...extras];
  const tokens = tokensOf(items);

  // A switch shows at once, and gives way to the pack that follows it.
  const [switched, setSwitched] = useState<Readonly<Record<string, boolean>>>({});
  useEffect(() => {
    if (!pack.isLoading) setSwitched({});
  }, [pack.isLoading]);
  function switchItem(item: PackItem, isOn: boolean): void {
    attempt(() => switchContextItem(chat, item, isOn));
    setSwitched({ ...switched, [item.id]: isOn });
    pack.reload();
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
