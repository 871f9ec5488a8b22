import './overlays.css';
import { X } from 'lucide-react';
import { createPortal } from 'react-dom';
import { messageOf } from '../../../core/base/errors.ts';
import { IconButton } from './button.tsx';
import { Banner } from './notices.tsx';
import { Store } from './store.ts';

const SHOWN_MS = { info: 5000, danger: 15_000 };

const toasts = new Store<readonly { text: string; tone: keyof typeof SHOWN_MS }[]>([]);

function dismiss(gone: (typeof toasts.value)[number]): void {
  toasts.value = toasts.value.filter((one) => one !== gone);
}

export function toast(text: string, tone: keyof typeof SHOWN_MS = 'info'): void {
  const added = { text, tone };
  toasts.value = [...toasts.value.filter((one) => one.text !== text), added];
  setTimeout(() => dismiss(added), SHOWN_MS[tone]);
}

/** For event handlers: runs the work at once, and shows its failure. */
export function attempt(work: () => unknown): void {
  new Promise((resolve) => resolve(work())).catch((error: unknown) => toast(messageOf(error), 'danger'));
}

export function Toasts() {
  return createPortal(
    <section className="toasts" aria-label="Notifications" aria-live="polite">
      {toasts.use().map((one) => (
        <Banner
          key={one.text}
          tone={one.tone}
          actions={<IconButton icon={X} label="Dismiss" onClick={() => dismiss(one)} />}
        >
          {one.text}
        </Banner>
      ))}
    </section>,
    document.body,
  );
}
