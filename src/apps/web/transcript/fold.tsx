// What a transcript shows as one line until it is opened.
import { ChevronRight, Layers, type LucideIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../core/session/labels.ts';
import type { Part } from '../../../core/session/model.ts';
import { Badge } from '../components/notices.tsx';
import { DiffSize } from './diff.tsx';
import type { Found } from './find-bar.tsx';

/** A new match inside opens it, and it stays open when the search moves on. */
export function useFold(
  sought: Found | undefined,
  startsOpen = false,
): [isOpen: boolean, toggle: () => void] {
  const [state, setState] = useState({ isOpen: startsOpen || sought !== undefined, sought });
  if (sought && sought !== state.sought) setState({ isOpen: true, sought });
  return [state.isOpen, () => setState({ ...state, isOpen: !state.isOpen })];
}

interface Toggled {
  readonly isOpen: boolean;
  readonly onToggle: () => void;
}

export interface LineProps {
  readonly icon: LucideIcon;
  readonly name: ReactNode;
  readonly summary?: ReactNode;
}

export function FoldLine({ icon: Icon, name, summary, isOpen, onToggle }: LineProps & Toggled) {
  return (
    <button type="button" className="aside fold-line" aria-expanded={isOpen} onClick={onToggle}>
      <Icon aria-hidden />
      <span className="fold-name truncate">{name}</span>
      {summary}
      <ChevronRight className="fold-arrow" aria-hidden />
    </button>
  );
}

interface RunProps extends Toggled {
  readonly calls: number;
  /** Those of the run that have been fetched. */
  readonly parts: readonly Part[];
}

/** Stands for a run of tool calls. It gives totals only if it has all of them. */
export function RunLine({ calls, parts, ...toggled }: RunProps) {
  const tools = parts.filter((part) => part.type === 'tool');
  const whole = tools.length >= calls ? tools : [];
  const diff = whole.flatMap((tool) => tool.diff ?? []).join('\n');
  const failed = whole.filter(({ isError }) => isError).length;
  const summary = (
    <>
      <code className="truncate">{[...new Set(tools.map(({ name }) => name))].join(', ')}</code>
      {diff && <DiffSize diff={diff} />}
      {failed > 0 && <Badge tone="danger">{failed} failed</Badge>}
    </>
  );
  const name = counted(Math.max(calls, tools.length), 'tool call');
  return <FoldLine icon={Layers} name={name} summary={summary} {...toggled} />;
}
