import { messageOf, RethreadError } from '../../core/base/errors.ts';
import type { Env } from '../../core/base/places.ts';
import { chosenFolder } from '../../core/continuity/observe/folder.ts';
import type { Intent } from '../../core/continuity/plan.ts';
import { History } from '../../core/history/history.ts';
import { projectRootOf } from '../../core/project/project.ts';
import { asTitle } from '../../core/session/model.ts';
import type { Changes } from '../changes.ts';
import type { TabLaunch } from './launch.ts';
import type { Colours, Notice, Size, TerminalView } from './model.ts';
import { afterRejection, type Start, startOf, warningOf } from './restore.ts';
import { Run } from './run.ts';
import { loadScreen, saveScreen } from './saved-screen.ts';
import { Screen } from './screen.ts';
import type { TerminalServices, TerminalTab } from './terminal-tab.ts';

const QUOTED_LINES = 3;

/** What one window would have the terminal be. */
interface Fit {
  readonly size: Size;
  readonly colours?: Colours;
  readonly usedAt: number;
}

/** The screen of one tab, and the programs that run on it one after another. */
export class Terminal {
  readonly tab: TerminalTab;
  readonly screen = new Screen({
    answer: (data) => this.run?.program.write(data),
    ring: () => this.run?.ring(),
  });
  /** Resolves when the saved screen is shown. */
  readonly loaded: Promise<void>;
  run?: Run;
  readonly #services: TerminalServices;
  readonly #changes: Changes;
  readonly #fits = new Map<string, Fit>();
  #view: TerminalView = { phase: 'cold' };
  #queue: Promise<unknown>;

  constructor(services: TerminalServices, tab: TerminalTab, changes: Changes) {
    this.#services = services;
    this.tab = tab;
    this.#changes = changes;
    this.#queue = this.loaded = loadScreen(tab, this.screen);
  }

  get view(): TerminalView {
    return { notice: this.tab.state.fallback, ...this.#view };
  }

  #show(view: TerminalView): void {
    this.#view = view;
    this.#changes.notify();
  }

  /** Starts and stops take turns. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  /** The window that was used last decides. Without a `fit`, the viewer has gone. */
  fit(viewer: string, fit: Fit | undefined): void {
    if (fit) this.#fits.set(viewer, fit);
    else this.#fits.delete(viewer);
    const [latest] = [...this.#fits.values()].sort((a, b) => b.usedAt - a.usedAt);
    if (!latest) return;
    this.screen.colours = latest.colours ?? this.screen.colours;
    this.screen.resize(latest.size);
    this.run?.program.resize(latest.size);
  }

  /** What is typed into a shell that is still starting waits for it. */
  input(data: string | Buffer): void {
    if (this.run || !this.tab.isShell) this.run?.input(data);
    else void this.#inTurn(async () => this.run?.input(data));
  }

  /** Does nothing while a program runs, so that every window may ask. `env` is that of the command that asked. */
  start(env: Env): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.run) await this.#begin(env, (history) => startOf(history, this.tab));
    });
  }

  /** Ends what runs, and carries out one of the notice's offers. A folder that does not exist ends nothing. */
  take(label: string, env: Env, cwd?: string): Promise<void> {
    return this.#inTurn(async () => {
      const offer = this.view.notice?.offers.find((one) => one.label === label);
      if (!offer) throw new RethreadError('not-found', 'That is no longer on offer.');
      const intent: Intent = {
        ...offer.intent,
        cwd: cwd === undefined ? offer.intent.cwd : chosenFolder(cwd),
      };
      await this.#end();
      await this.#begin(env, (history) => startOf(history, this.tab, intent));
    });
  }

  dismiss(): void {
    this.tab.update({ fallback: null });
    const { notice: _, ...view } = this.#view;
    this.#show(view);
  }

  async #begin(env: Env, decide: (history: History) => Promise<Start>): Promise<void> {
    const { tab } = this;
    this.#show({ phase: 'starting' });
    let history: History | undefined;
    try {
      if (!tab.isShell && (tab.state.hasRun || tab.fields.ref)) await this.#services.catchUp();
      tab.confirm();
      // Or the planner would find the session open here.
      tab.unclaim();
      history = new History(env, tab.usableFolder);
      const start = await decide(history);
      if ('question' in start) return this.#show({ phase: 'blocked', notice: start.question });
      const { launch, fallback, lost } = start;
      if (fallback) tab.fallBack(fallback, lost);
      this.#launch(env, launch, fallback !== undefined, warningOf(launch));
    } catch (error) {
      this.#fail(error);
    } finally {
      history?.close();
    }
  }

  #fail(error: unknown): void {
    this.#show({ phase: 'blocked', notice: { reason: messageOf(error), offers: [] } });
  }

  #launch(env: Env, launch: TabLaunch, isFallback: boolean, notice?: Notice): void {
    const { tab } = this;
    const { ref, profile, command } = launch;
    const { cwd } = command;
    tab.moveTo(ref);
    if (!tab.claim()) throw new RethreadError('refused', 'This session has just been opened elsewhere.');
    const settled = isFallback ? {} : { fallback: null, awaitsFormer: null };
    const place = { cwd, project: projectRootOf(cwd), lostFolder: tab.lostFolderAfter(cwd) };
    tab.update({ ...settled, ...place, hasRun: true, hasUnsavedPrompt: null, intent: null }, { profile });
    const run = new Run(this.#services, tab, this.screen, launch);
    this.run = run;
    this.#show({ phase: 'live', ...(notice && { notice }) });
    run.program.exited
      .then((code) => this.#inTurn(() => this.#exited(env, run, code, isFallback)))
      .catch((error: unknown) => this.#fail(error));
  }

  async #exited(env: Env, run: Run, exitCode: number, isFallback: boolean): Promise<void> {
    if (run !== this.run) return;
    const { launch } = run;
    await this.#end();
    if (run.wasRejected(exitCode) && launch.bare) {
      const reason = `${launch.label} did not take Rethread’s own arguments, so it runs without the thread tools.`;
      return this.#launch(env, launch.bare, isFallback, isFallback ? undefined : { reason, offers: [] });
    }
    if (run.wasRejected(exitCode) && launch.plan) {
      const said = asTitle(this.screen.lines.filter(Boolean).slice(0, QUOTED_LINES).join(' '));
      return this.#begin(env, (history) => afterRejection(history, this.tab, launch, said));
    }
    this.tab.unclaim();
    if (exitCode !== 0 && launch.agent) this.#services.workspaces.setActivity(this.tab.id, 'failed');
    this.#show({ phase: 'ended', exitCode });
  }

  async #end(): Promise<void> {
    const { run } = this;
    if (!run) return;
    this.run = undefined;
    try {
      run.finish();
      // Before the program wipes it on its way out.
      saveScreen(this.tab, this.screen);
    } finally {
      await run.program.end();
    }
  }

  /** Ends what runs. The tab comes back when it is next shown. */
  stop(): Promise<void> {
    return this.#inTurn(() => this.#end());
  }

  /** For a tab that has lost its session, and stays. */
  async reset(): Promise<void> {
    this.screen.handOver({ keepsText: false });
    await this.screen.write('');
    this.#show({ phase: 'ended' });
  }
}
