import { createContext, type ReactNode, use } from 'react';
import { Store } from './store.ts';

/** The dialogs that `ask` has opened, lowest first. */
export const shown = new Store<readonly { key: number; node: ReactNode; dismiss: () => void }[]>([]);

/** Absent inside a dialog that is not one of the stack. */
const Depth = createContext<number | undefined>(undefined);

/** Each dialog is rendered inside the one before, so that Escape or a click outside closes only the topmost. */
export function DialogStack({ isRoot = false }: { readonly isRoot?: boolean }) {
  const outer = use(Depth);
  const depth = isRoot ? 0 : (outer ?? Infinity);
  const dialog = shown.use()[depth];
  return (
    dialog && (
      <Depth key={dialog.key} value={depth + 1}>
        {dialog.node}
      </Depth>
    )
  );
}
