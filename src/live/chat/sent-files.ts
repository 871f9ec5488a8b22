import { hash } from 'node:crypto';
import fs from 'node:fs';
import { type LoggedTurn, type SentFile } from '../../core/library/chat-log.ts';
import { asTitle, textOf } from '../../core/session/model.ts';
import { LARGEST_FILE } from './attachments.ts';
import type { ChangedFile, Prefix } from './model.ts';
import type { ChatServices } from './services.ts';

/** The logged turns behind these messages, oldest first. A fork's earlier turns are in the logs of its ancestors. */
function turnsBehind({ history, transcripts }: ChatServices, { ref, count }: Prefix): LoggedTurn[] {
  const lineage = new Set([ref]);
  for (const one of lineage) lineage.add(history.catalog.find(one)?.parent ?? one);
  const [own = [], ...ofAncestors] = Array.from(lineage, (one) =>
    history
      .chatLog(one)
      .turns()
      .filter(({ files }) => files.length > 0),
  );
  const isWhole = count === Infinity;
  const uncertain = [...ofAncestors.reverse().flat(), ...(isWhole ? [] : own)];
  const items =
    uncertain.length > 0 && transcripts.stampOf(ref) ? transcripts.get({ ref }).transcript.items : [];
  const prompts = new Set(items.slice(0, count).map(({ prompt }) => prompt));
  return [
    ...uncertain.filter(({ prompt }) => prompts.has(asTitle(textOf(prompt.parts)))),
    ...(isWhole ? own : []),
  ];
}

/** The files of the folder that were attached in a conversation, and whether they are still as they were sent. */
export class SentFiles {
  readonly #services: ChatServices;
  /** By path, as each was last sent. */
  #sent = new Map<string, SentFile>();
  #loadedFor = '';
  /** By path. A file is hashed again only when its size or times change. */
  readonly #hashed = new Map<string, { stamp: string; digest?: string }>();

  constructor(services: ChatServices) {
    this.#services = services;
  }

  get all(): SentFile[] {
    return [...this.#sent.values()];
  }

  /** Reads the logs, unless it has done so for these very messages. */
  load(messages: Prefix | undefined): void {
    const key = JSON.stringify([messages]);
    if (key === this.#loadedFor) return;
    this.#loadedFor = key;
    this.#sent = new Map();
    for (const { files } of messages ? turnsBehind(this.#services, messages) : []) this.add(files);
  }

  add(files: readonly SentFile[]): void {
    for (const file of files) this.#sent.set(file.path, file);
  }

  changed(): ChangedFile[] {
    return this.all.flatMap(({ path, digest }): ChangedFile[] => {
      try {
        return this.#digestOf(path) === digest ? [] : [{ path, change: 'changed' }];
      } catch {
        return [{ path, change: 'deleted' }];
      }
    });
  }

  /** Throws if the file cannot be read. Undefined for one that could not be attached any more. */
  #digestOf(path: string): string | undefined {
    const stats = fs.statSync(path);
    const stamp = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    if (this.#hashed.get(path)?.stamp !== stamp) {
      const isAttachable = stats.isFile() && stats.size <= LARGEST_FILE;
      this.#hashed.set(path, {
        stamp,
        digest: isAttachable ? hash('sha256', fs.readFileSync(path)) : undefined,
      });
    }
    return this.#hashed.get(path)?.digest;
  }
}
