import { RethreadError } from '../../core/base/errors.ts';
import { Changes, follow } from '../changes.ts';
import type { Tab } from '../workspace/model.ts';
import type { TerminalView } from './model.ts';
import type { Prompt } from './submissions.ts';
import { type TerminalServices, TerminalTab } from './terminal-tab.ts';
import { Terminal } from './terminal.ts';

const isTerminal = ({ kind }: Tab) => kind === 'terminal' || kind === 'shell';

/** The terminals of every tab. A program runs as long as its tab, whether or not anyone is looking. */
export class Terminals {
  readonly #services: TerminalServices;
  readonly #changes = new Changes();
  readonly #tabs = new Map<string, TerminalTab>();
  /** A screen is made when its tab is first shown. */
  readonly #terminals = new Map<string, Terminal>();

  constructor(services: TerminalServices, historyChanges: Changes) {
    const { workspaces } = services;
    this.#services = services;
    workspaces.onRelease((tab) => this.#release(tab));
    workspaces.changes.listen(() => this.#followTabs());
    historyChanges.listen(() => this.#bind());
    this.#followTabs();
  }

  /** A session counts as open from when its tab is there, though its agent starts later. */
  #followTabs(): void {
    const open = this.#services.workspaces.tabs().filter(({ tab }) => isTerminal(tab));
    const ids = new Set(open.map(({ tab }) => tab.id));
    for (const known of [this.#tabs, this.#terminals])
      for (const id of known.keys()) if (!ids.has(id)) known.delete(id);
    for (const id of ids) {
      if (this.#tabs.has(id)) continue;
      const tab = new TerminalTab(this.#services, id);
      this.#tabs.set(id, tab);
      tab.claim();
      // Its session may have been deleted before it was confirmed, or the settings changed.
      if (!tab.mayBeKept) tab.removeFiles();
    }
  }

  #bind(): void {
    const terminals = [...this.#terminals.values()];
    try {
      for (const tab of this.#tabs.values()) tab.confirm();
      for (const terminal of terminals) {
        const isAnothers = (prompt: Prompt) =>
          this.#services.workspaces.showing(prompt.ref) !== undefined ||
          terminals.some((other) => other !== terminal && (other.run?.submissions.rankOf(prompt) ?? -1) >= 0);
        terminal.run?.recognise(isAnothers);
      }
    } catch (error) {
      // A session may go while it is read. The next change brings another try.
      console.error(error);
    }
  }

  get(id: string): Terminal {
    const tab = this.#tabs.get(id);
    if (!tab) throw new RethreadError('not-found', 'There is no such terminal.');
    const terminal = this.#terminals.get(id) ?? new Terminal(this.#services, tab, this.#changes);
    this.#terminals.set(id, terminal);
    return terminal;
  }

  /** Undefined for a tab that is closed, or has not been shown. */
  find(id: string): Terminal | undefined {
    return this.#terminals.get(id);
  }

  watch(id: string, signal: AbortSignal): AsyncIterable<TerminalView | undefined> {
    this.get(id);
    return follow([this.#changes, this.#services.workspaces.changes], () => this.find(id)?.view, signal);
  }

  async #release({ id }: Tab): Promise<void> {
    const [tab, terminal] = [this.#tabs.get(id), this.find(id)];
    if (!tab) return;
    if (terminal) {
      await terminal.stop();
      await terminal.reset();
    }
    tab.unclaim();
    tab.removeFiles();
  }

  /** Saves every screen, and ends every program. */
  async close(): Promise<void> {
    await Promise.allSettled(Array.from(this.#terminals.values(), (terminal) => terminal.stop()));
  }
}
