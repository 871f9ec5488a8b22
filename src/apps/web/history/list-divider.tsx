import { memo, useLayoutEffect, useRef, useState } from 'react';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useWorkbench } from '../shell/workbench.ts';

const [LEAST, MOST] = [0.25, 0.7];
const KEY_STEPS: Readonly<Record<string, number>> = { ArrowLeft: -0.05, ArrowRight: 0.05 };

/** Between the list and the preview. It sets the list's width on its parent, so a drag renders neither again. */
export const ListDivider = memo(function ListDivider() {
  const element = useRef<HTMLDivElement>(null);
  const [share, setShare] = useState(useWorkbench().preferences.historyListShare);
  useLayoutEffect(
    () => element.current?.parentElement?.style.setProperty('--list-share', String(share)),
    [share],
  );
  const moveTo = (next: number) => setShare(Math.min(MOST, Math.max(LEAST, next)));
  const save = () => attempt(() => api.call('preferences.set', { historyListShare: share }));
  return (
    <div
      ref={element}
      className="list-divider"
      role="separator"
      aria-label="Resize the list"
      aria-orientation="vertical"
      aria-valuenow={Math.round(share * 100)}
      tabIndex={0}
      onKeyDown={({ key }) => moveTo(share + (KEY_STEPS[key] ?? 0))}
      onKeyUp={({ key }) => key in KEY_STEPS && save()}
      // The search field keeps the focus.
      onMouseDown={(event) => event.preventDefault()}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        const whole = currentTarget.parentElement?.getBoundingClientRect();
        if (whole && currentTarget.hasPointerCapture(pointerId)) moveTo((clientX - whole.left) / whole.width);
      }}
      onLostPointerCapture={save}
    />
  );
});
