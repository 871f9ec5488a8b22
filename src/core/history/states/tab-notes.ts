// The server notes what goes on in its tabs, so that every other process knows it without asking.
import fs from 'node:fs';
import path from 'node:path';
import { stillRunning } from '../../agents/toolkit/processes.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import type { Places } from '../../base/places.ts';
import { writePrivateFile } from '../../base/replace-file.ts';
import type { Holder } from '../../session/state.ts';

const ACTIVITIES = ['running', 'waiting', 'failed', 'idle'] as const;

const folderOf = ({ state }: Places) => path.join(state, 'open');

const notesIn = (folder: StoreScan) =>
  folder
    .list('')
    .files.filter((name) => /^\d+\.json$/.test(name))
    .map((name) => ({ name, pid: parseInt(name), seenAt: folder.stat(name)?.mtimeMs ?? 0 }));

/** Replaces this process's note, and removes those of processes that were killed. */
export function noteTabs(places: Places, byRef: Readonly<Record<string, Holder['activity']>>): void {
  const folder = new StoreScan(folderOf(places));
  const notes = notesIn(folder);
  const live = stillRunning(notes);
  for (const note of notes) if (!live.includes(note)) fs.rmSync(folder.resolve(note.name), { force: true });
  const own = folder.resolve(`${process.pid}.json`);
  if (Object.keys(byRef).length > 0) writePrivateFile(own, JSON.stringify(byRef));
  else fs.rmSync(own, { force: true });
}

export function tabHolders(places: Places): [ref: string, holder: Holder][] {
  const folder = new StoreScan(folderOf(places));
  return stillRunning(notesIn(folder)).flatMap(({ name, pid }) =>
    Object.entries(folder.json(name)).map(([ref, noted]): [string, Holder] => [
      ref,
      { pid, activity: ACTIVITIES.find((activity) => activity === noted) },
    ]),
  );
}
