import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { RequestError } from '@agentclientprotocol/sdk/unstable';
import { createPrivateFolder } from '../../core/base/private-files.ts';
import { writePrivateFile } from '../../core/base/replace-file.ts';

export interface ScriptedSession {
  readonly sessionId: string;
  readonly cwd: string;
  title?: string;
  updatedAt?: string;
  /** `prompt` is all the text that was sent. */
  readonly turns: { readonly prompt: string; reply: string }[];
}

/** The scripted agent's own memory: one JSON file for each session that has had a prompt. */
export class Sessions {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
    createPrivateFolder(folder);
  }

  #file(id: string): string {
    return path.join(this.#folder, `${encodeURIComponent(id)}.json`);
  }

  create(cwd: string, turns: ScriptedSession['turns'] = []): ScriptedSession {
    return { sessionId: randomUUID(), cwd, turns };
  }

  read(id: string): ScriptedSession {
    if (!fs.existsSync(this.#file(id))) throw RequestError.resourceNotFound(id);
    return JSON.parse(fs.readFileSync(this.#file(id), 'utf8')) as ScriptedSession;
  }

  save(session: ScriptedSession): void {
    session.updatedAt = new Date().toISOString();
    writePrivateFile(this.#file(session.sessionId), JSON.stringify(session));
  }

  all(): ScriptedSession[] {
    const files = fs.readdirSync(this.#folder).filter((file) => file.endsWith('.json'));
    return files.sort().map((file) => this.read(decodeURIComponent(path.basename(file, '.json'))));
  }
}
