import path from 'node:path';
import { agentNameOf, profileNamed } from '../../core/agents/profiles.ts';
import type { History } from '../../core/history/history.ts';
import { ChatLog } from '../../core/library/chat-log.ts';
import type { ChatMarks } from '../../core/library/marks.ts';
import { asTitle, type Message } from '../../core/session/model.ts';
import { agentOfRef } from '../../core/session/refs.ts';
import type { Clearable, TabChanges } from '../workspace/model.ts';
import type { PlacedTab } from '../workspace/workspaces.ts';
import { Outbox } from './attachments.ts';
import { type Attachment, draftWithUnsent, type Stretch, type TabState } from './model.ts';
import type { ChatServices } from './services.ts';
import { type Setup, setupOf } from './setup.ts';

export function markChat({ storage: { library } }: History, ref: string, changes: Partial<ChatMarks>): void {
  const { chat } = library.marks.get(ref);
  if (chat) library.marks.set(ref, { chat: { ...chat, ...changes } });
}

/** What a chat has on disk: its tab, the marks of its session, and the files that wait to be sent. */
export class ChatTab {
  readonly id: string;
  readonly outbox: Outbox;
  readonly #services: ChatServices;

  constructor(services: ChatServices, id: string) {
    this.id = id;
    this.#services = services;
    this.outbox = new Outbox(path.join(services.history.storage.library.folder, 'drafts', id));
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

  update(state: Clearable<TabState>, fields: TabChanges = {}): void {
    this.#services.workspaces.update(this.id, { ...fields, state });
  }

  attach(attachment: Attachment): void {
    const others = this.attachments.filter((one) => !one.path || one.path !== attachment.path);
    this.update({ attachments: [...others, attachment] });
  }

  detach(ids: readonly string[]): void {
    this.outbox.remove(this.attachments.filter(({ id }) => ids.includes(id)));
    this.update({ attachments: this.attachments.filter(({ id }) => !ids.includes(id)) });
  }

  /** Gives a way to put a message and its files back in the composer after they have been sent. */
  backUp(text: string, attachments: readonly Attachment[]): () => void {
    const restoreUploads = this.outbox.backUp(attachments);
    return () => {
      const draft = draftWithUnsent(text, this.placed.tab.draft ?? '');
      restoreUploads();
      for (const attachment of attachments) this.attach(attachment);
      this.update({}, { draft });
    };
  }

  /** Makes the agent's session the tab's, and gives its log. `inherited` is what a fork starts with. */
  adopt(id: string, local: readonly Stretch[], inherited: readonly Message[]): { ref: string; log: ChatLog } {
    const { history } = this.#services;
    const { library } = history.storage;
    const { setup, state } = this;
    const { profile, kind, chosen, cwd } = setup;
    const ref = setup.ref ?? `${agentNameOf(profileNamed(history, profile))}:${id}`;
    const log = new ChatLog(library, `${agentOfRef(ref)}:${id}`);
    const isTemporary = log.exists
      ? library.marks.get(ref).chat?.isTemporary
      : !history.settings.session.autoSave;
    const dropped = library.marks.get(ref).chat?.dropped;
    library.marks.set(ref, { chat: { profile, kind, chosen, isTemporary, dropped } });
    if (!log.exists) log.append({ type: 'session', version: 1, cwd, time: new Date().toISOString() });
    if (setup.ref) return { ref, log };

    for (const message of inherited) log.append({ type: 'message', message });
    const parent = setup.fork?.ref ?? setup.leaves;
    const { title } = this.placed.tab;
    const isNamed = title !== undefined && title !== state.workingTitle && !setup.leaves;
    const relation = agentOfRef(parent ?? '') === agentOfRef(ref) ? 'fork' : 'handoff';
    library.marks.set(ref, {
      title: isNamed ? asTitle(title) : setup.fork && library.marks.get(setup.fork.ref).title,
      ...(setup.fork && { parent, relation }),
    });
    this.update(
      { local, cwd, fork: null, startsOver: null, kind: null, workingTitle: null },
      { ref, profile, title: null },
    );
    return { ref, log };
  }
}
