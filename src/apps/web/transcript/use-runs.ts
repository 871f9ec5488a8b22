import { useEffect, useMemo, useState } from 'react';
import { countLeading } from '../../../core/base/sorted.ts';
import type { ToolRun } from '../../../core/session/tool-runs.ts';
import type { Found } from './find-bar.tsx';
import type { MessageSource } from './use-pages.ts';

export interface Runs {
  /** The index of each message that has a row. A folded run has the row of its first. None until the runs are known. */
  readonly rows: readonly number[];
  readonly runAt: (index: number) => ToolRun | undefined;
  readonly isOpen: (run: ToolRun) => boolean;
  readonly toggle: (run: ToolRun) => void;
}

/** Folds the runs of tool calls among `length` messages. The one with the found message opens, and stays open. */
export function useRuns(source: MessageSource, length: number, found: Found | undefined): Runs {
  const [runs, setRuns] = useState<readonly ToolRun[]>();
  const [opened, setOpened] = useState<{ starts: readonly number[]; found?: Found }>({ starts: [] });
  useEffect(() => {
    let isWanted = true;
    // Whatever made it fail, the messages' own rows say so.
    void source
      .runs()
      .catch(() => [])
      .then((answer) => isWanted && setRuns(answer));
    return () => void (isWanted = false);
  }, [source.stamp, source.length]);

  function runAt(index: number): ToolRun | undefined {
    const run = runs?.[countLeading(runs, ({ end }) => end <= index)];
    return run && run.start <= index ? run : undefined;
  }
  const { starts } = opened;
  const isOpen = ({ start }: ToolRun) => starts.includes(start);
  const holder = found && found !== opened.found && runAt(found.index);
  if (holder) setOpened({ starts: isOpen(holder) ? starts : [...starts, holder.start], found });

  const rows = useMemo(() => {
    const indexes: number[] = [];
    for (let index = 0; runs && index < length;) {
      const run = runAt(index);
      indexes.push(index);
      index = run && !isOpen(run) ? run.end : index + 1;
    }
    return indexes;
  }, [runs, starts, length]);

  const toggle = (run: ToolRun) =>
    setOpened({
      ...opened,
      starts: isOpen(run) ? starts.filter((start) => start !== run.start) : [...starts, run.start],
    });
  return { rows, runAt, isOpen, toggle };
}
