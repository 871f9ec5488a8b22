import './outline-panel.css';
import { useEffect, useRef, useState } from 'react';
import { VList } from 'virtua';
import type { Turn } from '../../../core/session/progress/outline.ts';
import { detailsOf, NO_PROMPT } from '../../../core/session/progress/turn-details.ts';
import { Banner, Spinner } from '../components/notices.tsx';
import { Store } from '../components/store.ts';
import { api } from '../server/connection.ts';

/** It stays open from one session to the next. */
export const isOutlineOpen = new Store(false);

interface Shown {
  readonly sessionRef: string;
  readonly allBranches: boolean;
  /** Changes with the session's content. */
  readonly stamp: string;
}

interface OutlineState {
  readonly turns: readonly Turn[];
  readonly isWhole: boolean;
  readonly error?: string;
}

/** As a session grows, only its last turn and those after it are read again. */
function useOutline({ sessionRef: ref, allBranches, stamp }: Shown): OutlineState {
  const [state, setState] = useState<OutlineState>({ turns: [], isWhole: false });
  const known = useRef(state.turns);
  known.current = state.turns;
  useEffect(() => {
    let cancel = () => {};
    const read = (kept: readonly Turn[], last?: Turn) => {
      let turns = kept;
      cancel = api.subscribe(
        'transcript.outline',
        { ref, allBranches, from: last ? last.number - 1 : 0 },
        (batch) => {
          turns = [...turns, ...batch.turns];
          if (!last || turns[kept.length]?.messageId === last.messageId)
            return setState({ turns, isWhole: batch.isLast });
          // The session was rewound or rewritten.
          cancel();
          read([]);
        },
        (error) => error && !api.isClosed && setState({ turns, isWhole: true, error: error.message }),
      );
    };
    read(known.current.slice(0, -1), known.current.at(-1));
    return () => cancel();
  }, [stamp]);
  return state;
}

interface PanelProps extends Shown {
  readonly cwd: string | null;
  /** With the index of a message. */
  readonly onJump: (index: number) => void;
}

/** Give it a new `key` for another session or branch. */
export function OutlinePanel({ cwd, onJump, ...shown }: PanelProps) {
  const { turns, isWhole, error } = useOutline(shown);
  const panel = useRef<HTMLElement>(null);
  function jump(number: number): void {
    onJump(number - 1);
    const coversTranscript = panel.current && getComputedStyle(panel.current).position === 'absolute';
    if (coversTranscript) isOutlineOpen.value = false;
  }
  return (
    <nav ref={panel} className="outline" aria-label="Outline" aria-busy={!isWhole}>
      {error && <Banner tone="danger">{error}</Banner>}
      <VList data={turns}>
        {(turn) => (
          <div key={turn.number} className="outline-turn">
            <button
              type="button"
              className="outline-prompt"
              title={turn.prompt}
              onClick={() => jump(turn.number)}
            >
              <span className="muted">{turn.number}</span>
              <span>{turn.prompt || NO_PROMPT}</span>
            </button>
            {detailsOf(turn, cwd).map(({ number, label, text, tone }, at) => (
              <button key={at} type="button" data-tone={tone} title={text} onClick={() => jump(number)}>
                <span>{label}</span> <span>{text}</span>
              </button>
            ))}
          </div>
        )}
      </VList>
      {!isWhole && <Spinner />}
    </nav>
  );
}
