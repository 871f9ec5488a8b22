import fs from 'node:fs';
import path from 'node:path';
import { scratchFolder } from './scratch.ts';

const CHECKOUT = path.resolve(import.meta.dirname, '../..');

/** A copy of dist/ that has compiled nothing yet, and has no web app. */
export function copyOfBundles() {
  const folder = path.join(scratchFolder(), 'dist');
  fs.cpSync(path.join(CHECKOUT, 'dist'), folder, {
    recursive: true,
    filter: (file) => !/^web|\.cache/.test(path.basename(file)),
  });
  fs.symlinkSync(path.join(CHECKOUT, 'node_modules'), path.join(folder, '../node_modules'));
  return folder;
}
