import fs from 'node:fs';
import type { Sighting } from '../../core/agents/binding.ts';
import { processTree } from '../../core/agents/toolkit/processes.ts';
import { StoreScan } from '../../core/agents/toolkit/store-scan.ts';
import { agentHomeOf } from '../../core/base/places.ts';
import { createPrivateFolder } from '../../core/base/private-files.ts';
import { linkToParent } from '../../core/continuity/carry-out.ts';
import type { Activity } from '../workspace/model.ts';
import type { TabLaunch } from './launch.ts';
import { Program } from './program.ts';
import { saveScreen } from './saved-screen.ts';
import type { Screen } from './screen.ts';
import { type Prompt, promptsSince, Submissions } from './submissions.ts';
import type { TerminalServices, TerminalTab } from './terminal-tab.ts';

const LOOK_MS = 300;
const SAVE_MS = 2000;
/** An agent at work keeps drawing. */
const QUIET_MS = 2000;
/** An agent that fails by itself within this time has not taken its arguments. */
const REJECTION_MS = 60_000;
const NEW_LINE = '\x1b\r';
/** Focus and mouse reports, which need no one at the keyboard. */
const REPORT = /^\x1b\[[IOM<]/;

/** One program in a tab, from its start to its end: which session it is in, and what it is doing. */
export class Run {
  readonly launch: TabLaunch;
  readonly program: Program;
  readonly submissions = new Submissions();
  readonly #services: TerminalServices;
  readonly #tab: TerminalTab;
  readonly #screen: Screen;
  readonly #startedAt = Date.now();
  readonly #timers: Partial<Record<'look' | 'save' | 'quiet', NodeJS.Timeout>> = {};
  #sighting?: Sighting;
  #hasTyped = false;
  #isWorking = false;
  #hasRung = false;
  #isOver = false;

  constructor(services: TerminalServices, tab: TerminalTab, screen: Screen, launch: TabLaunch) {
    this.#services = services;
    this.#tab = tab;
    this.#screen = screen;
    this.launch = launch;
    createPrivateFolder(tab.folder);
    fs.rmSync(tab.reportFile, { force: true });
    let isFirst = true;
    this.program = new Program(launch.command, screen.size, (output) => {
      // The last screen stays for as long as the program has nothing to show.
      if (isFirst) screen.handOver({ keepsText: tab.isShell && screen.lines.some(Boolean) });
      isFirst = false;
      this.#stir();
      return screen.write(output);
    });
    screen.title = '';
  }

  wasRejected(exitCode: number): boolean {
    const isEarly = !this.#hasTyped && Date.now() - this.#startedAt < REJECTION_MS;
    return this.launch.agent !== undefined && isEarly && exitCode > 0 && exitCode < 128;
  }

  input(data: string | Buffer): void {
    this.program.write(data);
    if (typeof data !== 'string' || REPORT.test(data)) return;
    this.#hasTyped = true;
    this.#hasRung = false;
    this.submissions.type(data);
    if (data.endsWith('\r') && data !== NEW_LINE) {
      this.#isWorking = true;
      if (this.launch.agent && !this.#tab.fields.ref && this.submissions.isPrompt)
        this.#tab.update({ hasUnsavedPrompt: true });
      if (this.launch.agent && !this.#sighting) this.submissions.submit(this.#screen.lines);
      else this.submissions.discard();
    }
    this.#stir();
  }

  ring(): void {
    this.#hasRung = this.#isWorking;
  }

  /** Nothing runs while the terminal rests. */
  #stir(): void {
    if (this.#isOver) return;
    const timers = this.#timers;
    const once = (name: keyof typeof timers, delay: number, work: () => void) =>
      (timers[name] ??= setTimeout(() => {
        timers[name] = undefined;
        // A full disk must not end every terminal.
        Promise.resolve().then(work).catch(console.error);
      }, delay));
    once('look', LOOK_MS, () => this.#look());
    once('save', SAVE_MS, () => saveScreen(this.#tab, this.#screen));
    once('quiet', QUIET_MS, () => this.#rest()).refresh();
  }

  #rest(): void {
    const { history, catchUp } = this.#services;
    // The first prompt may have made a store that only this launch's environment leads to.
    if (this.#isWorking && this.launch.agent && !this.#tab.fields.ref) {
      history.refresher.stores(this.launch.command.env);
      void catchUp();
    }
    this.#isWorking = false;
    this.#look();
  }

  get #activity(): Activity | undefined {
    if (!this.launch.agent)
      return this.#hasTyped && (this.program.hasJob ?? this.#isWorking) ? 'running' : undefined;
    const shown = this.#sighting?.activity;
    if (shown) return shown === 'idle' ? undefined : shown;
    return this.#hasRung ? 'waiting' : this.#isWorking ? 'running' : undefined;
  }

  #look(): void {
    if (this.launch.agent) this.#lookAtAgent();
    else if (this.#tab.isShell && this.#hasTyped) this.#followFolder();
    this.#services.workspaces.setActivity(this.#tab.id, this.#activity);
  }

  #followFolder(): void {
    const link = `/proc/${this.program.pid}/cwd`;
    const cwd = fs.existsSync(link) ? fs.readlinkSync(link) : this.#tab.cwd;
    if (cwd !== this.#tab.cwd && fs.existsSync(cwd)) this.#tab.update({ cwd, lostFolder: null });
  }

  #lookAtAgent(): void {
    const { agent, command, ref, plan } = this.launch;
    const sighting = agent?.binding?.look?.({
      env: command.env,
      home: agentHomeOf(command.env),
      pids: () => processTree(this.program.pid),
      title: this.#screen.title,
      report: () => new StoreScan(this.#tab.reportFile).text(''),
    });
    if (!sighting) return;
    const seen = `${agent?.name}:${sighting.id}`;
    const isExpected = seen === ref?.split('~')[0];
    // Only the user changes the session. While it starts, an agent may show an id that it then drops.
    if (ref && !isExpected && !this.#hasTyped) return;
    if (!ref && plan && !this.#sighting && seen !== plan.from)
      linkToParent(this.#services.history, seen, plan, this.#startedAt);
    this.#sighting = sighting;
    this.#tab.moveTo(isExpected ? ref : seen);
  }

  /** Looks in the history for what was sent here. `isAnothers` rules out what another tab has, or may have sent. */
  recognise(isAnothers: (prompt: Prompt) => boolean): void {
    const { submissions } = this;
    const { agent, profile = '' } = this.launch;
    const since = submissions.oldestAt;
    if (!agent || this.#sighting || since === undefined) return;
    const prompts = promptsSince(this.#services.history, agent.name, profile, since);
    const rank = Math.max(-1, ...prompts.map((prompt) => submissions.rankOf(prompt)));
    const sent = rank < 0 ? [] : prompts.filter((prompt) => submissions.rankOf(prompt) === rank);
    const { ref = this.#tab.state.provisional } = this.#tab.fields;
    const own = sent.filter((prompt) => prompt.ref === ref);
    const [found, another] = own.length > 0 ? own : sent.filter((prompt) => !isAnothers(prompt));
    if (!found || another) return;
    submissions.settle(rank);
    this.#tab.moveTo(found.ref);
  }

  /** Takes a last look, and stops looking. */
  finish(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    for (const timer of Object.values(this.#timers)) clearTimeout(timer);
    this.#lookAtAgent();
    this.#services.workspaces.setActivity(this.#tab.id, undefined);
  }
}
