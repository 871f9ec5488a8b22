// The server's side of drafts that a browser kept while it was down.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Places } from '../../core/base/places.ts';
import { writePrivateFile } from '../../core/base/replace-file.ts';
import { draftWithUnsent } from '../chat/model.ts';
import type { Workspaces } from './workspaces.ts';

const KEY_BYTES = 32;

/** What a page encrypts those drafts with, in base64. It stays the same from one server to the next. */
export function draftKey({ cache }: Places): string {
  const file = path.join(cache, 'draft.key');
  if (fs.statSync(file, { throwIfNoEntry: false })?.size !== KEY_BYTES)
    writePrivateFile(file, randomBytes(KEY_BYTES));
  return fs.readFileSync(file, 'base64');
}

/** It replaces a draft that it was typed on from. Any other stays, below it. */
export function recoverDraft(workspaces: Workspaces, id: string, text: string): void {
  const stored = workspaces.find(id)?.tab.draft ?? '';
  workspaces.update(id, { draft: (text.startsWith(stored) ? text : draftWithUnsent(text, stored)) || null });
}
