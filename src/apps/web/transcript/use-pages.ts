import { useMemo, useReducer, useRef } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import type { Message } from '../../../core/session/model.ts';
import type { Occurrences } from '../../../core/session/occurrences.ts';
import type { ToolRun } from '../../../core/session/tool-runs.ts';

export const PAGE_SIZE = 30;
/** With runs of tool calls folded, one screen can show messages of dozens of pages. */
const KEPT_PAGES = 64;

/** Messages that stay on the server until they are scrolled to. */
export interface MessageSource {
  readonly length: number;
  /** When it changes, the pages in view are fetched again. */
  readonly stamp: string | number;
  readonly load: (start: number, end: number) => Promise<readonly Message[]>;
  readonly runs: () => Promise<readonly ToolRun[]>;
  /** Reports where a text is, in live messages too. Returns the function that cancels it. */
  readonly find: (text: string, onFound: (occurrences: readonly Occurrences[]) => void) => () => void;
}

interface Page {
  version?: string;
  messages: readonly Message[];
  error?: string;
}

export interface Pages {
  readonly at: (index: number) => Message | undefined;
  readonly errorAt: (index: number) => string | undefined;
  /** Fetches the page of a message, unless it is there and up to date. */
  readonly want: (index: number) => void;
  readonly version: string;
}

export function usePages(source: MessageSource): Pages {
  const pages = useMemo(() => new Map<number, Page>(), []);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const latest = useRef(source);
  latest.current = source;
  const version = `${source.stamp} ${source.length}`;
  const numberOf = (index: number) => Math.floor(index / PAGE_SIZE);

  function want(index: number): void {
    const { length, load } = latest.current;
    if (index < 0 || index >= length) return;
    const number = numberOf(index);
    const page = pages.get(number) ?? { messages: [] };
    pages.delete(number);
    pages.set(number, page);
    for (const oldest of [...pages.keys()].slice(0, -KEPT_PAGES)) pages.delete(oldest);
    if (page.version === version) return;
    page.version = version;
    load(number * PAGE_SIZE, Math.min(length, (number + 1) * PAGE_SIZE))
      .then((messages) => Object.assign(page, { messages, error: undefined }))
      .catch((error: unknown) => (page.error = messageOf(error)))
      .finally(redraw);
  }

  return {
    at: (index) => pages.get(numberOf(index))?.messages[index % PAGE_SIZE],
    errorAt: (index) => pages.get(numberOf(index))?.error,
    want,
    version,
  };
}
