import fs from 'node:fs';
import path from 'node:path';
import { agentNameOf, profileNamed } from '../../core/agents/profiles.ts';
import type { AttachSelection } from '../../core/continuity/attach.ts';
import { authorsOfCopy } from '../../core/continuity/authors.ts';
import { skeletonOf } from '../../core/history/chat-supplement.ts';
import type { History } from '../../core/history/history.ts';
import type { ChatLog } from '../../core/library/chat-log.ts';
import type { ChatMarks } from '../../core/library/marks.ts';
import { asTitle, type Message } from '../../core/session/model.ts';
import { agentOfRef } from '../../core/session/refs.ts';
import type { Clearable, TabChanges } from '../workspace/model.ts';
import type { PlacedTab } from '../workspace/workspaces.ts';
import { Outbox } from './attachments.ts';
import { type Attachment, draftWithUnsent, type Prefix, type TabState } from './model.ts';
import type { ChatServices } from './services.ts';
import { type Setup, setupOf } from './setup.ts';

/** Clears all that describes the session which the next message starts. */
const NO_PENDING_SESSION = {
  fork: null,
  forkProfile: null,
  startsOver: null,
  kind: null,
  wasChat: null,
  workingTitle: null,
};

export function markChat(history: History, ref: string, changes: Partial<ChatMarks>): void {
  const { chat } = history.marks.get(ref);
  if (chat) history.marks.set(ref, { chat: { ...chat, ...changes } });
}

/** Removes the uploads that no tab waits to send. A closed tab keeps its own for as long as it can be reopened. */
export function removeOrphanedUploads({ history, workspaces }: ChatServices): void {
  const folder = history.local.tabFolder('drafts', '');
  const tabs = [...workspaces.tabs().map(({ tab }) => tab), ...workspaces.closedTabs()];
  const owners = new Set(tabs.filter(({ state }) => state?.attachments).map(({ id }) => id));
  for (const id of fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    if (!owners.has(id)) fs.rmSync(path.join(folder, id), { recursive: true, force: true });
}

/** What a chat has on disk: its tab, the marks of its session, and the files that wait to be sent. */
export class ChatTab {
  readonly id: string;
  readonly outbox: Outbox;
  readonly #services: ChatServices;

  constructor(services: ChatServices, id: string) {
    this.id = id;
    this.#services = services;
    this.outbox = new Outbox(services.history.local.tabFolder('drafts', id));
  }

  get placed(): PlacedTab {
    return this.#services.workspaces.placed(this.id);
  }

  get state(): TabState {
    return this.placed.tab.state ?? {};
  }

  get setup(): Setup {
    return setupOf(this.#services.history, this.placed);
  }

  get attachments(): readonly Attachment[] {
    return this.state.attachments ?? [];
  }

  /** It counts only where the message picker is offered: after a reset, or as the settings say. */
  get selection(): AttachSelection {
    const visibility = this.#services.history.settings.contextAttachVisibility;
    const { selection = 'none' } = this.state;
    if (selection === 'none' || visibility === 'always') return selection;
    return visibility === 'never' || this.setup.ref || (this.setup.fork && !this.state.local?.length)
      ? 'none'
      : selection;
  }

  update(state: Clearable<TabState>, fields: TabChanges = {}): void {
    this.#services.workspaces.update(this.id, { ...fields, state });
  }

  /** A file of the folder replaces an earlier attachment of the same path. */
  attach(...added: readonly Attachment[]): void {
    const others = this.attachments.filter(
      (one) => !one.path || !added.some(({ path }) => path === one.path),
    );
    this.update({ attachments: [...others, ...added] });
  }

  detach(ids: readonly string[]): void {
    this.outbox.remove(this.attachments.filter(({ id }) => ids.includes(id)));
    this.update({ attachments: this.attachments.filter(({ id }) => !ids.includes(id)) });
  }

  /** Puts a message back in the draft, before whatever has been typed since. */
  returnToDraft(text: string): void {
    this.update({ sending: null }, { draft: draftWithUnsent(text, this.placed.tab.draft ?? '') });
  }

  /** Takes what a prompt carries out of the composer. Returns the function that puts it back. */
  takeCarried(attachments: readonly Attachment[], selection: AttachSelection): () => void {
    const restoreUploads = this.outbox.backUp(attachments);
    this.detach(attachments.map(({ id }) => id));
    this.update({ sending: null, selection: null });
    return () => {
      restoreUploads();
      this.attach(...attachments);
      this.update({ selection });
    };
  }

  /** Call it before `adopt`. Returns the function that takes the tab back to the fork or reset that it had pending. */
  checkpoint(): () => void {
    const { ref = null, title = null } = this.placed.tab;
    const { local = null, fork, forkProfile, startsOver, kind, wasChat, workingTitle } = this.state;
    const pending = { local, fork, forkProfile, startsOver, kind, wasChat, workingTitle };
    return () => this.update(pending, { ref, title });
  }

  /** Makes the agent's session the tab's, and gives its log. `inherited` is what a fork starts with. */
  adopt(id: string, local: readonly Prefix[], inherited: readonly Message[]): { ref: string; log: ChatLog } {
    const { history } = this.#services;
    const { setup, state } = this;
    const { profile, kind, chosen, cwd } = setup;
    const ref = setup.ref ?? `${agentNameOf(profileNamed(history, profile))}:${id}`;
    const log = history.chatLog(`${agentOfRef(ref)}:${id}`);
    const isTemporary = log.exists
      ? history.marks.get(ref).chat?.isTemporary
      : !history.settings.session.autoSave;
    const dropped = history.marks.get(ref).chat?.dropped;
    history.marks.set(ref, { chat: { profile, kind, chosen, isTemporary, dropped } });
    if (!log.exists) log.append({ type: 'session', version: 1, cwd, time: new Date().toISOString() });
    if (setup.ref) return { ref, log };

    for (const message of inherited) log.append({ type: 'message', message });
    const parent = setup.fork?.ref ?? setup.leaves;
    const { title } = this.placed.tab;
    const isNamed = title !== undefined && title !== state.workingTitle && !setup.leaves;
    const relation = agentOfRef(parent ?? '') === agentOfRef(ref) ? 'fork' : 'handoff';
    history.marks.set(ref, {
      title: isNamed ? asTitle(title) : setup.fork && history.marks.get(setup.fork.ref).title,
      ...(setup.fork && {
        parent,
        relation,
        authors: authorsOfCopy(history, setup.fork.ref, inherited.map(skeletonOf)),
      }),
    });
    this.update({ ...NO_PENDING_SESSION, local, cwd }, { ref, profile, title: null });
    return { ref, log };
  }
}
