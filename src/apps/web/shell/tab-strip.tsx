import { Plus, X } from 'lucide-react';
import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { shownTabs } from '../../../live/workspace/model.ts';
import type { TabView } from '../../../live/workspace/views.ts';
import { runCommand, useCommand, useKeyLabels } from '../commands/commands.ts';
import { Button } from '../components/button.tsx';
import { ContextMenu } from '../components/menu.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { isDraggingTab, showTab, TAB_DRAG_TYPE } from './arranging.tsx';
import { NewTabMenu } from './new-tab.tsx';
import { TabMark } from './state-mark.tsx';
import { closeTab, renameTab } from './tab-actions.tsx';
import { useTabMenu } from './tab-menu.tsx';
import { useWorkbench } from './workbench.ts';

/** A pointer leaves the focus on a tab, where typing would go nowhere and Delete would close it. */
function focusActivePane(): void {
  const field = document.querySelector<HTMLElement>('.pane[data-active=true] textarea');
  if (field) field.focus();
  else if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

function TitleEditor({ tab, onDone }: { readonly tab: TabView; readonly onDone: () => void }) {
  return (
    <input
      className="tab-editor input"
      aria-label="Tab title"
      defaultValue={tab.label}
      autoFocus
      onFocus={(event) => event.target.select()}
      onBlur={({ target }) => {
        const title = target.value.trim();
        if (title !== tab.label) attempt(() => renameTab(tab, title));
        onDone();
      }}
      onKeyDown={(event) => {
        event.stopPropagation();
        if (event.nativeEvent.isComposing) return;
        if (event.key === 'Escape') event.currentTarget.value = tab.label;
        if (event.key !== 'Escape' && event.key !== 'Enter') return;
        // Or the key would reach the pane too.
        event.preventDefault();
        focusActivePane();
      }}
    />
  );
}

interface TabProps {
  readonly tab: TabView;
  readonly isActive: boolean;
  readonly isShown: boolean;
  readonly isRenaming: boolean;
  readonly setIsRenaming: (isRenaming: boolean) => void;
  /** A menu may follow. */
  readonly onPoint: () => void;
}

function TabButton({ tab, isActive, isShown, isRenaming, setIsRenaming, onPoint }: TabProps) {
  const element = useRef<HTMLDivElement>(null);
  const close = () => attempt(() => closeTab(tab));
  const leaveFocus = () => isRenaming || focusActivePane();
  useCommand('renameTab', () => setIsRenaming(true), isActive);
  useCommand('closeTab', close, isActive);
  useEffect(() => {
    const strip = element.current?.parentElement;
    if (!isActive || !strip) return undefined;
    const observer = new ResizeObserver(() => element.current?.scrollIntoView({ inline: 'nearest' }));
    observer.observe(strip);
    return () => observer.disconnect();
  }, [isActive]);

  return (
    <div
      ref={element}
      className="tab"
      role="tab"
      aria-selected={isActive}
      tabIndex={isActive ? 0 : -1}
      data-shown={isShown}
      title={tab.label}
      draggable={!isRenaming}
      onClick={() => attempt(() => showTab(tab.id))}
      onPointerUp={({ button }) => button !== 2 && leaveFocus()}
      onContextMenu={() => {
        leaveFocus();
        onPoint();
      }}
      onTouchStart={onPoint}
      onDoubleClick={() => setIsRenaming(true)}
      onAuxClick={(event) => event.button === 1 && close()}
      onKeyDown={(event) => {
        if (event.key === 'Delete') close();
        if (event.key !== 'Enter' && event.key !== ' ') return;
        event.preventDefault();
        focusActivePane();
        event.currentTarget.click();
      }}
      onDragStart={(event) => {
        event.dataTransfer.setData(TAB_DRAG_TYPE, tab.id);
        isDraggingTab.value = true;
      }}
      onDragEnd={() => {
        isDraggingTab.value = false;
        leaveFocus();
      }}
      onDragOver={(event) => event.dataTransfer.types.includes(TAB_DRAG_TYPE) && event.preventDefault()}
      onDrop={({ dataTransfer, clientX, currentTarget }) => {
        const { left, width } = currentTarget.getBoundingClientRect();
        const next = clientX < left + width / 2 ? currentTarget : currentTarget.nextElementSibling;
        const before = next?.getAttribute('data-tab') ?? null;
        attempt(() => api.call('tab.move', { id: dataTransfer.getData(TAB_DRAG_TYPE), before }));
      }}
      data-tab={tab.id}
    >
      <TabMark tab={tab} />
      {isRenaming ? (
        <TitleEditor tab={tab} onDone={() => setIsRenaming(false)} />
      ) : (
        <span className="grow truncate">{tab.label}</span>
      )}
      {/* A tab may hold no other control. The keyboard has Delete and the menu. */}
      <span
        className="tab-close"
        aria-hidden
        title="Close tab"
        onClick={(event) => {
          event.stopPropagation();
          close();
        }}
      >
        <X />
      </span>
    </div>
  );
}

/** Arrows move the focus, and Enter shows the tab. */
function moveFocus({ key, currentTarget, target }: KeyboardEvent<HTMLElement>): void {
  const tabs = [...currentTarget.querySelectorAll<HTMLElement>('[role=tab]')];
  const at = tabs.findIndex((tab) => tab === target);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
  if (at >= 0 && to !== undefined) tabs.at(to)?.focus();
}

export function TabStrip() {
  const { workspace, activeTab } = useWorkbench();
  const { tabs } = workspace;
  const shown = shownTabs(workspace);
  const [renaming, setRenaming] = useState<string>();
  // One menu serves every tab: fifty of them are slow to make.
  const [pointed, setPointed] = useState<string>();
  const entries = useTabMenu(
    tabs.find(({ id }) => id === pointed),
    () => setRenaming(pointed),
  );
  const labelOf = useKeyLabels();
  const step = (by: number) => {
    const tab = tabs.at((tabs.findIndex(({ id }) => id === activeTab?.id) + by) % tabs.length);
    return tab && showTab(tab.id);
  };
  useCommand('nextTab', () => step(1), tabs.length > 1);
  useCommand('previousTab', () => step(-1), tabs.length > 1);
  return (
    <div className="tab-strip">
      {tabs.length > 0 && (
        <ContextMenu
          entries={entries}
          target={
            <div
              className="tabs"
              role="tablist"
              aria-label="Open sessions"
              onKeyDown={moveFocus}
              onWheel={(event) => event.currentTarget.scrollBy(event.deltaY, 0)}
            />
          }
        >
          {tabs.map((tab) => (
            <TabButton
              key={tab.id}
              tab={tab}
              isActive={tab === activeTab}
              isShown={shown.includes(tab.id)}
              isRenaming={tab.id === renaming}
              setIsRenaming={(isOn) => setRenaming(isOn ? tab.id : undefined)}
              onPoint={() => setPointed(tab.id)}
            />
          ))}
        </ContextMenu>
      )}
      <Button
        className="new-tab"
        tone="quiet"
        icon={Plus}
        title={`New chat ${labelOf('newChat')}`}
        onClick={() => runCommand('newChat')}
      >
        <span>New</span>
      </Button>
      <NewTabMenu />
    </div>
  );
}
