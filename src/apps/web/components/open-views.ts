import { useEffect } from 'react';

interface OpenViews {
  history?: { readonly query: string; readonly isHere: boolean };
  session?: string;
}

/** The dialogs that a window opens again when it follows the server through a restart. */
export const openViews: OpenViews = {};

export function useOpenView<Name extends keyof OpenViews>(name: Name, state: OpenViews[Name]): void {
  useEffect(() => {
    openViews[name] = state;
    return () => void (openViews[name] = undefined);
  });
}
