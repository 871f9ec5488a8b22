import '@xterm/xterm/css/xterm.css';
import './terminal.css';
import { useEffect, useRef, useState } from 'react';
import { useCommand } from '../commands/commands.ts';
import { Banner, Spinner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { wantedSpot } from '../history/restore.ts';
import { viewSpot } from '../history/session-view.tsx';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';
import type { PaneProps } from '../shell/workbench.ts';
import type { Emulator } from './emulator.ts';
import { EndedBar, NoticeBar } from './notice-bar.tsx';
import { TerminalFind } from './terminal-find.tsx';

export function TerminalPane({ tab, isActive, isShown }: PaneProps) {
  const { id, kind } = tab;
  const element = useRef<HTMLDivElement>(null);
  const [emulator, setEmulator] = useState<Emulator>();
  const { value: view, error } = useStream('terminal.watch', { id });
  const phase = view?.phase;
  const [isFinding, setIsFinding] = useState(false);
  useCommand('find', () => setIsFinding(true), !isFinding);

  useEffect(() => {
    let made: Emulator | undefined;
    attempt(async () => {
      const { Emulator } = await import('./emulator.ts');
      if (!element.current) return;
      made = new Emulator(element.current, id, kind === 'terminal');
      await made.drawn;
      setEmulator(made);
    });
    return () => made?.dispose();
  }, [id]);

  // A terminal cannot scroll to a search hit, so that is shown over it.
  const wanted = wantedSpot.use();
  useEffect(() => {
    if (!wanted || wanted.ref !== tab.ref) return;
    wantedSpot.value = undefined;
    viewSpot(wanted.ref, wanted.spot);
  }, [wanted, tab.ref]);

  useEffect(() => {
    if (!emulator) return;
    emulator.isShown = isShown;
    emulator.fit();
    if (isShown && phase === 'cold') attempt(() => api.call('terminal.start', { id }));
  }, [emulator, isShown, phase]);

  useEffect(() => {
    const isTypingElsewhere = document.activeElement?.closest('.dialog, .menu, input');
    if (isActive && !isTypingElsewhere) emulator?.focus();
  }, [emulator, isActive, phase === 'live']);

  return (
    <div className="terminal-pane" data-phase={phase}>
      {error && <Banner tone="danger">{error}</Banner>}
      {view?.notice && phase !== 'starting' && (
        <NoticeBar tab={tab} notice={view.notice} phase={view.phase} />
      )}
      <div className="terminal-room">
        <div ref={element} className="terminal-screen" />
        {isFinding && emulator && (
          <TerminalFind
            search={emulator.search}
            onClose={() => {
              setIsFinding(false);
              emulator.focus();
            }}
          />
        )}
        {phase === 'starting' && kind === 'terminal' && (
          <p className="terminal-progress row" role="status">
            <Spinner />
            {tab.ref ? 'Resuming…' : 'Starting…'}
          </p>
        )}
      </div>
      {phase === 'ended' && <EndedBar tab={tab} exitCode={view?.exitCode} />}
    </div>
  );
}
