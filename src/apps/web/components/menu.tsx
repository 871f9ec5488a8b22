import './overlays.css';
import { ContextMenu as BaseContext } from '@base-ui/react/context-menu';
import { Menu as Base } from '@base-ui/react/menu';
import type { LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { attempt } from './toast.tsx';

export interface Action {
  readonly label: string;
  readonly icon?: LucideIcon;
  readonly hint?: string;
  readonly isDangerous?: boolean;
  readonly isDisabled?: boolean;
  /** A failure is shown as a toast. */
  readonly run: () => unknown;
}

/** Falsy entries are left out. */
export type MenuEntry = Action | 'separator' | false | undefined;

function Popup({
  entries,
  align,
}: {
  readonly entries: readonly MenuEntry[];
  readonly align: 'start' | 'end';
}) {
  return (
    <Base.Portal role="region" aria-label="Menu">
      <Base.Positioner sideOffset={4} align={align} collisionPadding={8}>
        <Base.Popup className="menu">
          {entries.map((entry, at) => {
            if (!entry) return null;
            if (entry === 'separator') return <Base.Separator key={at} className="menu-separator" />;
            const { label, icon: Icon, hint, isDangerous, isDisabled, run } = entry;
            return (
              <Base.Item
                key={at}
                className="menu-item row"
                data-dangerous={isDangerous}
                disabled={isDisabled}
                onClick={() => attempt(run)}
              >
                {Icon && <Icon aria-hidden />}
                <span className="grow truncate">{label}</span>
                {hint && <span className="muted">{hint}</span>}
              </Base.Item>
            );
          })}
        </Base.Popup>
      </Base.Positioner>
    </Base.Portal>
  );
}

interface MenuProps {
  readonly entries: readonly MenuEntry[];
  /** A `Button` or `IconButton`. */
  readonly trigger: ReactElement;
  readonly align?: 'start' | 'end';
}

export function Menu({ entries, trigger, align = 'end' }: MenuProps) {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Popup entries={entries} align={align} />
    </Base.Root>
  );
}

interface ContextMenuProps {
  readonly entries: readonly MenuEntry[];
  /** The element that a right click opens it on. */
  readonly target: ReactElement;
  readonly children?: ReactNode;
}

export function ContextMenu({ entries, target, children }: ContextMenuProps) {
  return (
    <BaseContext.Root>
      <BaseContext.Trigger render={target}>{children}</BaseContext.Trigger>
      <Popup entries={entries} align="start" />
    </BaseContext.Root>
  );
}
