import './panes.css';
import { PictureInPicture2 } from 'lucide-react';
import { type ComponentType, useEffect, useState } from 'react';
import { type Area, arrange } from '../../../live/workspace/layout.ts';
import { layoutOf, type TabKind } from '../../../live/workspace/model.ts';
import { ChatPane } from '../chat/chat-pane.tsx';
import { Boundary } from '../components/boundary.tsx';
import { Empty } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { StartScreen } from '../start/start-screen.tsx';
import { TerminalPane } from '../terminal/terminal-pane.tsx';
import { activatePane, isDraggingTab, useArrangingCommands } from './arranging.tsx';
import { DividerBar, DropZone, PaneHead, placeAt } from './pane-parts.tsx';
import { floatingTab, isFloatingActive, PaneIsActive, type PaneProps, useWorkbench } from './workbench.ts';

/** What shows each kind of tab. */
const PANES: Record<TabKind, ComponentType<PaneProps>> = {
  chat: ChatPane,
  terminal: TerminalPane,
  shell: TerminalPane,
};

/**
 * A pane is made when its tab is first shown, and then keeps its scroll position. All are siblings in one
 * order, so splitting or floating moves one without making it again.
 */
export function Panes() {
  const { workspace, activeTab } = useWorkbench();
  const [lastAreas] = useState(() => new Map<string, Area | undefined>());
  const wanted = floatingTab.use();
  const floating = workspace.tabs.find(({ id }) => id === wanted)?.id;
  const isDragging = isDraggingTab.use();
  useArrangingCommands();
  // Its tab was closed, or the window has gone to another worktree.
  useEffect(() => {
    if (!floating) floatingTab.value = undefined;
  }, [floating]);
  useEffect(() => void (isFloatingActive.value = false), [floating, workspace.activeTab]);

  const layout = layoutOf(workspace);
  if (!layout) return <StartScreen />;
  const { areas, dividers } = arrange(layout, floating);
  const shown = new Map(areas);
  for (const [id, area] of areas) lastAreas.set(id, area);
  if (floating && !lastAreas.has(floating)) lastAreas.set(floating, undefined);
  const vacated = shown.get(floating ?? '');
  return (
    <div className="panes">
      {vacated && (
        <div className="pane-vacated" style={placeAt(vacated)}>
          <Empty icon={PictureInPicture2} title="This tab is in picture-in-picture" />
        </div>
      )}
      {Array.from(lastAreas, ([id, area]) => {
        const tab = workspace.tabs.find((candidate) => candidate.id === id);
        if (!tab) return null;
        const [Pane, isActive, isFloating] = [PANES[tab.kind], tab === activeTab, id === floating];
        const isShown = isFloating || shown.has(id);
        const activate = () => isActive || attempt(() => activatePane(id));
        return (
          <div
            key={id}
            className="pane"
            role="tabpanel"
            aria-label={tab.label}
            inert={!isShown}
            data-active={isActive}
            data-floating={isFloating}
            style={area && !isFloating ? placeAt(area) : undefined}
            onPointerDownCapture={activate}
            onKeyUp={({ key }) => key === 'Tab' && activate()}
          >
            {(isFloating || dividers.length > 0) && <PaneHead tab={tab} isFloating={isFloating} />}
            <PaneIsActive value={isActive}>
              <Boundary>
                <Pane tab={tab} isActive={isActive} isShown={isShown} />
              </Boundary>
            </PaneIsActive>
            {isDragging && !isFloating && <DropZone beside={id} />}
          </div>
        );
      })}
      {dividers.map((divider) => (
        <DividerBar key={divider.id} {...divider} />
      ))}
    </div>
  );
}
