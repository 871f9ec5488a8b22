import './overlays.css';
import { Dialog as Base } from '@base-ui/react/dialog';
import { X } from 'lucide-react';
import type { KeyboardEventHandler, ReactNode } from 'react';
import { IconButton } from './button.tsx';
import { DialogStack } from './dialog-stack.tsx';
import { OfflineNotice } from './offline-notice.tsx';

interface DialogProps {
  readonly title: string;
  /** `palette` has no heading to see; `medium` and `large` fill a narrow window. */
  readonly size?: 'small' | 'palette' | 'medium' | 'large';
  /** Beside the title. */
  readonly header?: ReactNode;
  readonly onClose: () => void;
  readonly onKeyDown?: KeyboardEventHandler;
  readonly children: ReactNode;
}

/** Modal, and open for as long as it is rendered. It starts with the focus on what has `data-autofocus`. */
export function Dialog({ title, size = 'small', header, onClose, onKeyDown, children }: DialogProps) {
  const firstFocus = () =>
    [...document.querySelectorAll<HTMLElement>('.dialog')]
      .at(-1)
      ?.querySelector<HTMLElement>('[data-autofocus]') ?? true;
  return (
    <Base.Root open onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="backdrop" forceRender />
        <Base.Popup className="dialog" data-size={size} initialFocus={firstFocus} onKeyDown={onKeyDown}>
          {size === 'palette' ? (
            <Base.Title className="visually-hidden">{title}</Base.Title>
          ) : (
            <div className="dialog-header row">
              <Base.Title className="dialog-title">{title}</Base.Title>
              <div className="row grow">{header}</div>
              <IconButton icon={X} label="Close" hint="Esc" onClick={onClose} />
            </div>
          )}
          <OfflineNotice />
          {children}
          <DialogStack />
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

export const DialogActions = ({ children }: { readonly children: ReactNode }) => (
  <div className="dialog-actions row">{children}</div>
);
