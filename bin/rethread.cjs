#!/usr/bin/env node
// A release and a clone run dist/. A copy from git or `npm pack` has none, because npm cannot install from git
// a package that builds itself. So its first run bundles into the user's cache folder.
const fs = require('node:fs');
const path = require('node:path');

const root = path.dirname(__dirname);

const MONTH_MS = 30 * 86_400_000;

/** Each upgrade leaves a bundle behind. A server may still run on the last one, or on any that is recent. */
function removeOldBundles(parent) {
  const bundles = fs
    .readdirSync(parent)
    .filter((name) => /^\d+-\d+$/.test(name))
    .map((name) => path.join(parent, name));
  const changedAt = (folder) => fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  for (const folder of bundles.toSorted((a, b) => changedAt(b) - changedAt(a)).slice(1))
    if (Date.now() - changedAt(folder) > MONTH_MS) fs.rmSync(folder, { recursive: true, force: true });
}

function cachedBundle() {
  const { RETHREAD_HOME, XDG_CACHE_HOME } = process.env;
  const cache =
    RETHREAD_HOME ||
    path.join(XDG_CACHE_HOME || path.join(require('node:os').homedir(), '.cache'), 'rethread');
  const { ino, ctimeMs } = fs.statSync(path.join(root, 'package.json'));
  const folder = path.resolve(cache, 'program', `${ino}-${Math.trunc(ctimeMs)}`);
  if (fs.existsSync(folder)) return folder;

  fs.mkdirSync(path.dirname(folder), { recursive: true, mode: 0o700 });
  removeOldBundles(path.dirname(folder));
  const draft = fs.mkdtempSync(`${folder}-`);
  const script = path.join(root, 'scripts', 'bundle.cjs');
  require('node:child_process').execFileSync(process.execPath, [script, draft], { stdio: ['ignore', 2, 2] });
  try {
    fs.renameSync(draft, folder);
  } catch (error) {
    fs.rmSync(draft, { recursive: true });
    if (!fs.existsSync(folder)) throw error;
  }
  return folder;
}

function bundleFolder() {
  const dist = path.join(root, 'dist');
  try {
    return fs.existsSync(dist) ? dist : cachedBundle();
  } catch (error) {
    console.error(`rethread: Cannot bundle the program into the cache folder: ${error.message}`);
    console.error(
      'Set XDG_CACHE_HOME to a folder that can be written, or install a release, which needs no bundling.',
    );
    return process.exit(1);
  }
}

require(path.join(bundleFolder(), 'cli.cjs'));
