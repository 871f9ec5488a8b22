import { type ComponentType, useState } from 'react';
import type { TabKind } from '../../../live/workspace/model.ts';
import { ChatPane } from '../chat/chat-pane.tsx';
import { Boundary } from '../components/boundary.tsx';
import { Welcome } from './welcome.tsx';
import { PaneIsActive, type PaneProps, useWorkbench } from './workbench.ts';

/** What shows each kind of tab. */
const PANES: Record<TabKind, ComponentType<PaneProps>> = {
  chat: ChatPane,
};

/** A pane is made when its tab is first shown, and then keeps its place and scroll position. */
export function Panes() {
  const { workspace, activeTab } = useWorkbench();
  const [visited] = useState(() => new Set<string>());
  if (!activeTab) return <Welcome />;
  visited.add(activeTab.id);
  return (
    <div className="panes">
      {[...visited].map((id) => {
        const tab = workspace.tabs.find((candidate) => candidate.id === id);
        if (!tab) return null;
        const [Pane, isActive] = [PANES[tab.kind], tab === activeTab];
        return (
          <div key={id} className="pane" role="tabpanel" aria-label={tab.label} inert={!isActive}>
            <PaneIsActive value={isActive}>
              <Boundary>
                <Pane tab={tab} isActive={isActive} />
              </Boundary>
            </PaneIsActive>
          </div>
        );
      })}
    </div>
  );
}
