// What lies between and over the panes.
import { Maximize2, Minimize2, X } from 'lucide-react';
import { type CSSProperties, type DragEvent, type PointerEvent, useState } from 'react';
import type { Area, Divider, Side } from '../../../live/workspace/layout.ts';
import type { TabView } from '../../../live/workspace/views.ts';
import { IconButton } from '../components/button.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { isDraggingTab, placeTab, showTab, TAB_DRAG_TYPE } from './arranging.tsx';
import { TabMark } from './state-mark.tsx';
import { floatingTab } from './workbench.ts';

const KEY_STEP = 0.05;
const STEPS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const percent = (share: number) => `${share * 100}%`;

export const placeAt = ({ left, top, width, height }: Area): CSSProperties => ({
  left: percent(left),
  top: percent(top),
  width: percent(width),
  height: percent(height),
});

/** Where the pointer is within an element, in shares of its size. */
function within(element: Element | null, { clientX, clientY }: { clientX: number; clientY: number }) {
  const { left, top, width, height } = element?.getBoundingClientRect() ?? new DOMRect();
  return { x: (clientX - left) / width, y: (clientY - top) / height };
}

export function DividerBar({ id, axis, ratio, area }: Divider) {
  const isRow = axis === 'row';
  const move = (to: number) => attempt(() => api.call('tab.resize', { id, ratio: to }));
  const { left, top, width, height } = area;
  const line = isRow
    ? { ...area, left: left + width * ratio, width: 0 }
    : { ...area, top: top + height * ratio, height: 0 };
  return (
    <div
      className="divider"
      style={placeAt(line)}
      role="separator"
      aria-label="Resize split"
      aria-orientation={isRow ? 'vertical' : 'horizontal'}
      aria-valuenow={Math.round(ratio * 100)}
      tabIndex={0}
      onKeyDown={({ key }) => key in STEPS && move(ratio + KEY_STEP * (STEPS[key] ?? 0))}
      onDoubleClick={() => move(0.5)}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
        const { x, y } = within(event.currentTarget.parentElement, event);
        move(isRow ? (x - left) / width : (y - top) / height);
      }}
    />
  );
}

function nearestSide(event: DragEvent): Side {
  const { x, y } = within(event.currentTarget, event);
  if (Math.abs(x - 0.5) > Math.abs(y - 0.5)) return x < 0.5 ? 'left' : 'right';
  return y < 0.5 ? 'up' : 'down';
}

/** Covers a pane while a tab is dragged, and shows the half that the tab would get. */
export function DropZone({ beside }: { readonly beside: string }) {
  const [side, setSide] = useState<Side>();
  return (
    <div
      className="drop-zone"
      data-side={side}
      onDragOver={(event) => {
        event.preventDefault();
        setSide(nearestSide(event));
      }}
      onDragLeave={() => setSide(undefined)}
      onDrop={(event) => {
        const [id, to] = [event.dataTransfer.getData(TAB_DRAG_TYPE), nearestSide(event)];
        event.stopPropagation();
        isDraggingTab.value = false;
        attempt(() => placeTab(id, beside, to));
      }}
    />
  );
}

/** Moves the floating pane that the head belongs to, keeping it within the panes. */
function dragFloating({ currentTarget, pointerId, movementX, movementY }: PointerEvent<HTMLElement>): void {
  const pane = currentTarget.closest<HTMLElement>('.pane');
  const room = pane?.parentElement;
  if (!pane || !room || !currentTarget.hasPointerCapture(pointerId)) return;
  const bounded = (value: number, most: number) => `${Math.max(0, Math.min(value, most))}px`;
  pane.style.setProperty('--x', bounded(pane.offsetLeft + movementX, room.clientWidth - pane.offsetWidth));
  pane.style.setProperty('--y', bounded(pane.offsetTop + movementY, room.clientHeight - pane.offsetHeight));
}

/** Says which tab a pane shows, where the strip alone cannot. */
export function PaneHead({ tab, isFloating }: { readonly tab: TabView; readonly isFloating: boolean }) {
  const { id } = tab;
  return (
    <div className="pane-head row">
      <span
        className="pane-title row grow"
        onPointerDown={(event) => isFloating && event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={dragFloating}
      >
        <TabMark tab={tab} />
        <span className="truncate">{tab.label}</span>
      </span>
      {isFloating ? (
        <>
          <IconButton icon={Maximize2} label="Back to its tab" onClick={() => attempt(() => showTab(id))} />
          <IconButton
            icon={X}
            label="Close picture-in-picture"
            onClick={() => (floatingTab.value = undefined)}
          />
        </>
      ) : (
        <IconButton
          icon={Minimize2}
          label="Remove from split"
          onClick={() => attempt(() => api.call('tab.unsplit', { id }))}
        />
      )}
    </div>
  );
}
