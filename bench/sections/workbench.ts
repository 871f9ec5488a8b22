// Each action of the workbench, as the calls that it makes. A window's usual streams are open meanwhile.
import type { CallName, Client, Input, Output, StreamName } from '../../src/apps/client/client.ts';
import type { Bench } from '../bench.ts';
import { refOf, type SessionFile } from '../corpus/corpus.ts';
import { cpuMsOf } from '../support/processes.ts';
import { createProject } from '../support/project.ts';
import { duration, type Row } from '../support/report.ts';
import { firstEvent, withServer } from '../support/server.ts';
import { patiently } from '../support/timing.ts';

const PAGE = 30;
const NOTABLE_CPU_MS = 50;

/** Times a client's requests, in a column for each size of session. */
class Actions {
  readonly rows = new Map<string, Row[1]>();
  readonly client: Client;
  column = 'Any';

  readonly #pid: number;

  constructor(client: Client, pid: number) {
    [this.client, this.#pid] = [client, pid];
  }

  /** The time runs on until the server is free again, since an action makes it work out every open stream. */
  async time<T>(name: string, work: () => Promise<T>): Promise<T> {
    const [cpuBefore, start] = [cpuMsOf(this.#pid), performance.now()];
    const result = await patiently(() => name, work());
    await this.client.call('server.caller');
    const [ms, cpuMs] = [performance.now() - start, cpuMsOf(this.#pid) - cpuBefore];
    const figure = duration(ms) + (cpuMs >= NOTABLE_CPU_MS ? `, ${duration(cpuMs)} of CPU` : '');
    this.rows.set(name, { ...this.rows.get(name), [this.column]: figure });
    return result;
  }

  call<Name extends CallName>(name: Name, input: Input<Name>, note = ''): Promise<Output<Name>> {
    return this.time(
      `\`${name}\` ${note}`.trim(),
      () => this.client.call<CallName>(name, input) as Promise<Output<Name>>,
    );
  }

  first<Name extends StreamName>(
    name: Name,
    input: Input<Name>,
    note = '',
    isWanted?: (event: Output<Name>) => boolean,
  ): Promise<Output<Name>> {
    return this.time(`\`${name}\` ${note}`.trim(), () => firstEvent(this.client, name, input, isWanted));
  }

  /** As a window does, it stays subscribed. */
  async keep<Name extends StreamName>(name: Name, input: Input<Name>): Promise<void> {
    await this.time(
      `\`${name}\``,
      () => new Promise((resolve, reject) => this.client.subscribe(name, input, resolve, reject)),
    );
  }
}

async function openWindow(act: Actions, worktree: string): Promise<void> {
  await act.call('projects.enter', {});
  await act.keep('history.overview', undefined);
  await act.keep('history.watch', { query: '', shelf: 'recent', limit: 50 });
  await act.keep('history.attention', undefined);
  await act.first('history.latestWork', undefined);
  await act.keep('projects.watch', {});
  await act.keep('settings.watch', undefined);
  await act.keep('preferences.watch', undefined);
  await act.keep('workspace.watch', { worktree });
  await act.first('history.watch', { query: '', shelf: 'favorites', limit: 50 }, 'of favorites');
  await act.first(
    'history.watch',
    { query: '', shelf: 'recent', limit: 50, within: worktree },
    'of this worktree',
  );
  await act.call('history.list', { limit: 50 });
  await act.call('history.refsToClear', { query: '', cwd: '/' });
  await act.call('history.stats', {});
  await act.call('history.stats', { after: '6d' }, 'of the last 7 days');
  await act.call('server.status', undefined);
  await act.call('preferences.set', { theme: 'dark' });
  await act.call('settings.change', { key: ['contextAttachVisibility'], value: 'never' });
  await act.call('projects.add', { folder: worktree });
  await act.call('projects.select', { worktree });
  await act.call('projects.group', { roots: [worktree], name: 'Work' });
  await act.call('project.index', { cwd: worktree });
  await act.call('project.map', { cwd: worktree });
  const { id: note } = await act.call('memory.add', { cwd: worktree, text: 'Use tabs' });
  await act.call('memory.edit', { cwd: worktree, note, text: 'Use spaces' });
  await act.call('memory.list', { cwd: worktree });
  await act.call('memory.remove', { cwd: worktree, note });
}

async function useShell(act: Actions, worktree: string, beside: string): Promise<void> {
  const { id } = (await act.call('tab.open', { worktree, kind: 'shell' }, 'a shell')).tab;
  await act.call('terminal.start', { id });
  await act.first('terminal.watch', { id }, 'until it runs', (view) => view?.phase === 'live');
  await act.call('terminal.fit', { id, size: { cols: 120, rows: 40 } });
  await act.call('terminal.input', { id, data: 'echo typed\r' });
  await act.first('terminal.frames', { id, viewer: 'bench' });
  await act.call('tab.rename', { id, title: 'Build' });
  await act.call('tab.activate', { id: beside });
  await act.call('tab.split', { id, beside, side: 'right' });
  await act.call('tab.resize', { id: beside, ratio: 0.4 });
  await act.call('tab.unsplit', { id });
  await act.call('tab.move', { id, before: beside });
  await act.call('tab.close', { id, stop: true }, 'a shell');
  await act.call('tab.reopen', { worktree });
}

async function say(act: Actions, id: string, text: string, note: string): Promise<void> {
  await act.time(`\`chat.send\` ${note}, to the whole reply`, async () => {
    if (!(await act.client.call('chat.send', { id, text }))) throw new Error(`"${text}" was not sent.`);
    await firstEvent(act.client, 'chat.watch', { id }, ({ view }) => view.state === 'idle');
  });
}

async function useChat(act: Actions, worktree: string, file: string): Promise<void> {
  await act.call('chat.agents', undefined);
  const { id } = (await act.call('tab.open', { worktree, kind: 'chat', profile: 'scripted' }, 'a new chat'))
    .tab;
  await act.keep('chat.watch', { id });
  await act.call('tab.update', { id, draft: 'Hello' });
  await act.first('chat.pack', { id });
  await act.call('chat.switchPackItem', { id, item: 'map', isOn: true });
  await act.call('chat.files', { id });
  await act.call('chat.attach', { id, path: file });
  await act.call('chat.upload', { id, name: 'notes.txt', data: Buffer.from('Notes').toString('base64') });
  await say(act, id, 'Hello', 'starting the scripted agent');
  await say(act, id, 'Again', 'again');
  await act.call('memory.saveFromChat', { id, index: 0 });
  await act.call('chat.send', { id, text: 'slow' });
  await act.call('chat.stop', { id });
  await act.call('agentList.fetch', { profile: 'scripted' });
  await act.first('agentList.watch', { profile: 'scripted' });
  await useShell(act, worktree, id);
}

async function readSession(act: Actions, ref: string, cwd: string): Promise<string> {
  await act.call('session.get', { ref });
  await act.first('session.watch', { ref });
  const end = (await act.first('transcript.watch', { ref }))?.length ?? 0;
  await act.call('transcript.page', { ref, start: Math.max(0, end - PAGE), end });
  const start = end >> 1;
  const middle = await act.call('transcript.page', { ref, start, end: start + PAGE }, 'in the middle');
  const messageId = middle.find(({ parts }) => parts.some(({ type }) => type === 'text'))?.id ?? '';
  await act.first('transcript.find', { ref, text: 'cache' });
  await act.first('transcript.find', { ref, text: 'cache t' }, 'again');
  await act.call('memory.save', { cwd, ref, messageId });
  await act.call('session.mark', { ref, title: 'Renamed' });
  await act.call('session.mark', { ref, favorite: true }, 'as a favorite');
  await act.call('session.mark', { ref, favorite: false, archived: false }, 'as ordinary');
  return messageId;
}

async function continueSession(act: Actions, ref: string, worktree: string, at: string): Promise<void> {
  await act.call('continuity.plan', { action: 'resume', ref, cwd: worktree }, 'to resume');
  await act.call('continuity.plan', { action: 'fork', ref, at, cwd: worktree }, 'to fork');
  const handOff = { action: 'fork', ref, to: 'scripted', open: 'chat', cwd: worktree } as const;
  await act.call('continuity.plan', handOff, 'to hand off');
  const id = (await act.call('continuity.carryOut', { ...handOff, worktree }, 'a hand-off'))?.tab.id ?? '';
  const { earlierCount: end } = (await act.first('chat.watch', { id }, 'of the hand-off')).view;
  await act.call('chat.page', { id, start: Math.max(0, end - PAGE), end });
  await act.first('chat.find', { id, text: 'cache' });
  await act.call('chat.attachable', { id });
  await act.call('chat.previewEarlier', { id, selection: 'last-10' });
  await act.call('chat.selectEarlier', { id, selection: 'last-10' });
  await act.call('chat.extras', { id });
  await act.call('memory.savable', { id });
  await act.call('chat.placeOf', { id, index: 0 });
  await say(act, id, 'Go on', 'the hand-off');
  await act.call('tab.close', { id, stop: true }, 'that chat');
}

async function moveSession(act: Actions, ref: string): Promise<void> {
  const exported = (format: 'json' | 'md' | 'html', full: boolean) =>
    act.time(`\`session.export\` as ${full ? 'full ' : ''}${format}`, () => {
      const pieces: string[] = [];
      return new Promise<string>((resolve, reject) =>
        act.client.subscribe(
          'session.export',
          { ref, format, full },
          (piece) => typeof piece === 'string' && pieces.push(piece),
          (error) => (error ? reject(error) : resolve(pieces.join(''))),
        ),
      );
    });
  for (const format of ['json', 'md', 'html'] as const) await exported(format, false);
  const content = await exported('json', true);
  await act.call('session.planDeletion', { refs: [ref] });
  await act.call('session.delete', { refs: [ref] });
  await act.call('session.import', { name: 'export.json', content });
}

export async function* workbench(bench: Bench): AsyncIterable<Row> {
  const home = await bench.indexed();
  const { cwd, file } = await createProject(home, bench.inputs.seed);
  const sizes: Record<string, SessionFile> = {
    'A typical session': bench.corpus.typical,
    'The largest': bench.corpus.largest,
  };
  let rows: Iterable<Row> = [];
  try {
    await withServer(home, async (client) => {
      const act = new Actions(client, (await client.call('server.status')).pid);
      rows = act.rows;
      await openWindow(act, cwd);
      await useChat(act, cwd, file);
      for (const [column, session] of Object.entries(sizes)) {
        const ref = refOf(session);
        act.column = column;
        await continueSession(act, ref, cwd, await readSession(act, ref, cwd));
        await moveSession(act, ref);
      }
    });
  } finally {
    yield* rows;
  }
}
