// A session for reading: in the history's preview, or opened from a link.
import './session-view.css';
import { ArchiveX, Ellipsis, GitBranch, GitFork, ListOrdered, Search, Star } from 'lucide-react';
import { type ReactNode, useCallback, useMemo, useState } from 'react';
import { quotePattern } from '../../../core/session/find.ts';
import { counted, displayTitle, tagsOf } from '../../../core/session/labels.ts';
import type { Message, Session } from '../../../core/session/model.ts';
import { agentOfRef } from '../../../core/session/refs.ts';
import type { Output } from '../../client/client.ts';
import { runCommand, useKeyLabels } from '../commands/commands.ts';
import { ask } from '../components/ask.tsx';
import { Button, IconButton } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Menu } from '../components/menu.tsx';
import { Badge, Banner, Empty } from '../components/notices.tsx';
import { useOpenView } from '../components/open-views.ts';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';
import { agentLabel, shortPath, shownWorktree, useWorkbench } from '../shell/workbench.ts';
import { saveAsNote } from '../transcript/save-as-note.ts';
import { Transcript } from '../transcript/transcript.tsx';
import type { MessageSource } from '../transcript/use-pages.ts';
import { sessionEntries } from './actions.ts';
import { carryOn } from './carry-on.tsx';
import { toggleFavorite } from './organise.tsx';
import { isOutlineOpen, OutlinePanel } from './outline-panel.tsx';
import { restore } from './restore.ts';
import type { Spot } from './spot.ts';

const LINKED_CHILDREN = 2;
const CAME_FROM = {
  fork: 'Forked from',
  handoff: 'Handed off from',
  subagent: 'Subagent of',
  continuation: 'Continues',
};
const LED_TO = { fork: 'Fork', handoff: 'Handoff', subagent: 'Subagent', continuation: 'Continued in' };

/** Links to the session that this one came from, and to those that came from it. */
export function SessionLinks({ session, parent, children }: NonNullable<Output<'session.watch'>>) {
  const link = (kind: string, { ref, title, firstOwnPrompt }: Session, isParent = false) => (
    <span key={ref} className="row">
      {kind}
      <button type="button" className="link truncate" onClick={() => viewSession(ref)}>
        {(!isParent && firstOwnPrompt) || title}
      </button>
    </span>
  );
  const kindOf = ({ relation }: Session) => LED_TO[relation ?? 'fork'];
  const more = children.slice(LINKED_CHILDREN).map((child) => ({
    label: `${kindOf(child)}: ${displayTitle(child)}`,
    run: () => viewSession(child.ref),
  }));
  if (!parent && children.length === 0) return null;
  return (
    <div className="session-links">
      {parent && link(CAME_FROM[session.relation ?? 'fork'], parent, true)}
      {children.slice(0, LINKED_CHILDREN).map((child) => link(kindOf(child), child))}
      {more.length > 0 && (
        <Menu
          align="start"
          entries={more}
          trigger={
            <button type="button" className="link">
              {more.length} more
            </button>
          }
        />
      )}
    </div>
  );
}

export function FindButton() {
  const hint = useKeyLabels()('find');
  return <IconButton icon={Search} label="Find in session" hint={hint} onClick={() => runCommand('find')} />;
}

interface ViewProps {
  readonly sessionRef: string;
  readonly spot?: Spot;
  /** Before the title. */
  readonly leading?: ReactNode;
}

/** Give it a new `key` for another session. */
export function SessionView({ sessionRef: ref, spot, leading }: ViewProps) {
  const workbench = useWorkbench();
  const [wantsBranches, setWantsBranches] = useState<boolean>();
  const allBranches = wantsBranches ?? spot?.isOnOtherBranch ?? false;
  const { value: kin } = useStream('session.watch', { ref });
  const {
    value: shape,
    error,
    isCurrent,
  } = useStream('transcript.watch', { ref, allBranches, at: spot?.messageId, quote: spot?.quote });
  const place = shape?.place;
  const pattern = spot?.quote && quotePattern(spot.quote);
  const startAt = useMemo(() => place && { ...place, pattern }, [JSON.stringify(place), pattern?.source]);
  const hasOutline = isOutlineOpen.use();
  // A jump from the outline holds until the search moves its hit.
  const [jump, setJump] = useState<{
    readonly index: number;
    readonly since: typeof startAt;
    readonly allBranches: boolean;
  }>();
  const actionsOf = useCallback(
    ({ id, branch }: Message) => [
      ...(branch
        ? []
        : [{ label: 'Fork from here', icon: GitFork, run: () => carryOn({ action: 'fork', ref, at: id }) }]),
      saveAsNote(() => api.call('memory.save', { cwd: shownWorktree.value, ref, messageId: id })),
    ],
    [ref],
  );
  const onOpenSubagent = useCallback((id: string) => viewSession(`${agentOfRef(ref)}:${id}`), [ref]);
  if (kin === null) return <Empty icon={ArchiveX} title="This session is not in the history" />;
  if (!kin) return null;

  const { session } = kin;
  const label = agentLabel(workbench, session.agent);
  const facts = [
    label,
    session.cwd && shortPath(workbench, session.cwd),
    session.branch,
    session.model,
    counted(session.messageCount, 'message'),
  ];
  const source: MessageSource = {
    length: shape?.length ?? 0,
    stamp: `${shape?.stamp} ${allBranches}`,
    load: (start, end) => api.call('transcript.page', { ref, allBranches, start, end }),
    runs: () => api.call('transcript.runs', { ref, allBranches }),
    find: (text, onFound) => api.subscribe('transcript.find', { ref, allBranches, text }, onFound),
  };
  const branchEntry = shape?.hasOtherBranches && {
    label: allBranches ? 'Hide other branches' : 'Show other branches',
    icon: GitBranch,
    run: () => setWantsBranches(!allBranches),
  };
  return (
    <>
      <div className="session-head">
        <div className="row">
          {leading}
          <h3 className="grow truncate" title={session.title}>
            {session.title}
          </h3>
          <div className="session-buttons">
            <IconButton
              icon={ListOrdered}
              label="Outline"
              aria-pressed={hasOutline}
              onClick={() => (isOutlineOpen.value = !hasOutline)}
            />
            <FindButton />
            <IconButton
              icon={Star}
              className="star"
              label="Favorite"
              aria-pressed={session.favorite}
              onClick={() => attempt(() => toggleFavorite(session))}
            />
            <Menu
              entries={[branchEntry, ...sessionEntries(session)]}
              trigger={<IconButton icon={Ellipsis} label="Session actions" />}
            />
          </div>
          <Button tone="primary" onClick={() => attempt(() => restore({ ref }, spot))}>
            {kin.state ? 'Go to tab' : 'Restore'}
          </Button>
        </div>
        <p className="session-facts">
          <span>{facts.filter(Boolean).join(' · ')}</span>
          {tagsOf(session).map((tag) => (
            <Badge key={tag}>{tag}</Badge>
          ))}
        </p>
        <SessionLinks {...kin} />
      </div>
      {error && <Banner tone="danger">{error}</Banner>}
      {shape && (isCurrent || spot) && (
        <div className="session-body">
          <Transcript
            key={String(allBranches)}
            name={ref}
            source={source}
            startAt={jump && jump.since === startAt && jump.allBranches === allBranches ? jump : startAt}
            agentLabel={label}
            cwd={session.cwd}
            actionsOf={actionsOf}
            onOpenSubagent={onOpenSubagent}
          />
          {hasOutline && (
            <OutlinePanel
              key={String(allBranches)}
              sessionRef={ref}
              allBranches={allBranches}
              stamp={shape.stamp}
              cwd={session.cwd}
              onJump={(to) => setJump({ index: to, since: startAt, allBranches })}
            />
          )}
        </div>
      )}
    </>
  );
}

function SessionDialog({ onClose, ...view }: ViewProps & { readonly onClose: () => void }) {
  useOpenView('session', view.sessionRef);
  return (
    <Dialog title="Session" size="medium" onClose={onClose}>
      <SessionView {...view} />
    </Dialog>
  );
}

/** Shows a session over whatever is on screen, without opening a tab. */
export function viewSession(ref: string, messageId?: string | null, isOnOtherBranch = false): void {
  viewSpot(ref, messageId ? { messageId, isOnOtherBranch } : undefined);
}

export function viewSpot(ref: string, spot?: Spot): void {
  void ask((answer) => <SessionDialog sessionRef={ref} spot={spot} onClose={() => answer()} />);
}

export function viewOutline(ref: string): void {
  isOutlineOpen.value = true;
  viewSession(ref);
}
