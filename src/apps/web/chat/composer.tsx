import './composer.css';
import { ArrowUp, Square } from 'lucide-react';
import {
  type ClipboardEvent,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { isBusy } from '../../../live/chat/model.ts';
import { SHARED_COMMANDS } from '../../slash/commands.ts';
import { commandFor, completionsOf } from '../../slash/typing.ts';
import { IconButton } from '../components/button.tsx';
import { movedSelection } from '../components/selection.ts';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { AttachMenu, AttachmentList, upload } from './attachments.tsx';
import type { ChatProps } from './use-chat.ts';

interface ComposerProps extends ChatProps {
  readonly isActive: boolean;
  readonly draft: string;
  readonly onDraft: (text: string) => void;
  readonly onSend: () => void;
  /** Beside the button that sends. */
  readonly extra: ReactNode;
  readonly children: ReactNode;
}

/** Runs on Esc wherever the focus is, unless the key closes something or belongs to another field or a terminal. */
function useEscape(isEnabled: boolean, run: () => void): void {
  useEffect(() => {
    if (!isEnabled) return undefined;
    let isOurs = false;
    // What the key closes may be gone by the time that it has bubbled up.
    const onCapture = ({ target }: globalThis.KeyboardEvent) => {
      const isInField =
        target instanceof Element &&
        target.closest('input[type=text], input[type=search], input:not([type]), .xterm');
      isOurs = !isInField && !document.querySelector('.dialog, [role=menu]');
    };
    const onBubble = ({ key, isComposing, defaultPrevented }: globalThis.KeyboardEvent) => {
      if (key === 'Escape' && isOurs && !isComposing && !defaultPrevented) run();
    };
    const listening = new AbortController();
    addEventListener('keydown', onCapture, { capture: true, signal: listening.signal });
    addEventListener('keydown', onBubble, { signal: listening.signal });
    return () => listening.abort();
  }, [isEnabled]);
}

export function Composer({ id, view, isActive, draft, onDraft, onSend, extra, children }: ComposerProps) {
  const listId = useId();
  const field = useRef<HTMLTextAreaElement>(null);
  const [menu, setMenu] = useState({ index: 0, isClosed: false });
  const commands = menu.isClosed ? [] : completionsOf(draft, SHARED_COMMANDS, view.commands);
  const selected = commands[menu.index];
  const isRunning = isBusy(view.state);
  const canSend = isRunning ? commandFor(draft, SHARED_COMMANDS) !== undefined : draft.trim() !== '';
  const stop = () => attempt(() => api.call('chat.stop', { id }));

  useEscape(isActive && isRunning, stop);

  const isFree = isActive && view.requests.length === 0;
  // The focus stays in the tab strip for someone who is moving through it, or renaming.
  useEffect(() => {
    if (isFree && !document.activeElement?.closest('[role=tablist]:has(:focus-visible), .dialog'))
      field.current?.focus();
  }, [isFree]);

  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = 'auto';
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [draft]);

  function type(text: string): void {
    onDraft(text);
    setMenu({ index: 0, isClosed: false });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    const moved = selected && movedSelection(event, menu.index, commands.length);
    if (moved !== undefined) return setMenu({ ...menu, index: moved });
    if (event.key === 'Escape' && selected) {
      event.preventDefault();
      return setMenu({ ...menu, isClosed: true });
    }
    if (event.shiftKey || (event.key !== 'Enter' && !(event.key === 'Tab' && selected))) return;
    event.preventDefault();
    if (selected && (event.key === 'Tab' || draft !== `/${selected.name}`)) type(`/${selected.name} `);
    else if (canSend) onSend();
  }

  function take(event: { preventDefault(): void }, files: FileList): void {
    if (files.length === 0) return;
    event.preventDefault();
    attempt(() => upload(id, files));
  }

  function onPaste(event: ClipboardEvent): void {
    const { files } = event.clipboardData;
    const lines = event.clipboardData
      .getData('text/plain')
      .split(/[\r\n]+/)
      .filter(Boolean);
    // A file manager gives the names of the copied files as text. Any other text is pasted as usual.
    const isNames = lines.every((line) =>
      Array.from(files).some(({ name }) => line.split(/[/\\]/).at(-1) === name),
    );
    if (isNames) take(event, files);
    else attempt(() => upload(id, files));
  }

  return (
    <div
      className="composer"
      onDragOver={(event) => event.dataTransfer.types.includes('Files') && event.preventDefault()}
      onDrop={(event) => take(event, event.dataTransfer.files)}
    >
      <div
        id={listId}
        className="menu slash-menu"
        role="listbox"
        aria-label="Commands"
        tabIndex={-1}
        hidden={!selected}
      >
        {commands.map(({ name, description, hint }, at) => (
          <div
            key={name}
            id={`${listId}-${at}`}
            ref={(row) => {
              if (at === menu.index) row?.scrollIntoView({ block: 'nearest' });
            }}
            className="menu-item row"
            role="option"
            aria-selected={at === menu.index}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => type(`/${name} `)}
          >
            <code>/{name}</code>
            <span className="muted truncate">{[hint, description].filter(Boolean).join(' · ')}</span>
          </div>
        ))}
      </div>
      <AttachmentList id={id} view={view} />
      <textarea
        ref={field}
        rows={2}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={listId}
        aria-activedescendant={selected && `${listId}-${menu.index}`}
        placeholder={`Message ${view.agentLabel}, or type / for commands`}
        value={draft}
        onChange={(event) => type(event.target.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <div className="composer-bar">
        <div className="composer-choices">
          <AttachMenu id={id} />
          {children}
          {extra}
        </div>
        {isRunning ? (
          <IconButton
            tone="normal"
            icon={Square}
            className="composer-stop"
            label="Stop"
            hint="Esc"
            onClick={stop}
          />
        ) : (
          <IconButton
            tone="primary"
            icon={ArrowUp}
            label="Send"
            hint="Enter"
            disabled={!canSend}
            onClick={onSend}
          />
        )}
      </div>
    </div>
  );
}
