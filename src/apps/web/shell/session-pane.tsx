import { useDraft } from './use-draft.ts';
import type { PaneProps } from './workbench.ts';

export function SessionPane({ tab }: PaneProps) {
  const [draft, setDraft] = useDraft(tab);
  return (
    <textarea
      className="input"
      aria-label="Message"
      value={draft}
      onChange={(event) => setDraft(event.target.value)}
    />
  );
}
