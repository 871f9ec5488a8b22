import './overlays.css';
import { ContextMenu as BaseContext } from '@base-ui/react/context-menu';
import { Menu as Base } from '@base-ui/react/menu';
import type { LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode, RefObject } from 'react';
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
  finalFocus,
}: {
  readonly entries: readonly MenuEntry[];
  readonly align: 'start' | 'end';
} & Pick<MenuProps, 'finalFocus'>) {
  return (
    <Base.Portal role="region" aria-label="Menu">
      <Base.Positioner sideOffset={4} align={align} collisionPadding={8}>
        <Base.Popup className="menu" finalFocus={finalFocus}>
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
  readonly onOpen?: () => void;
  /** What has the focus afterwards, in place of the trigger. */
  readonly finalFocus?: RefObject<HTMLElement | null>;
}

export function Menu({ entries, trigger, align = 'end', onOpen, finalFocus }: MenuProps) {
  return (
    <Base.Root onOpenChange={(isOpen) => isOpen && onOpen?.()}>
      <Base.Trigger render={trigger} />
      <Popup entries={entries} align={align} finalFocus={finalFocus} />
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
