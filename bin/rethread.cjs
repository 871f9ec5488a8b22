#!/usr/bin/env node
// An installed copy has no dist/, because npm cannot install from git when a package builds itself.
// So the first run bundles into the user's cache folder.
const fs = require('node:fs');
const path = require('node:path');

const root = path.dirname(__dirname);

function cachedBundle() {
  const { RETHREAD_HOME, XDG_CACHE_HOME } = process.env;
  const cache =
    RETHREAD_HOME ||
    path.join(XDG_CACHE_HOME || path.join(require('node:os').homedir(), '.cache'), 'rethread');
  const { ino, ctimeMs } = fs.statSync(path.join(root, 'package.json'));
  const folder = path.resolve(cache, 'program', `${ino}-${Math.trunc(ctimeMs)}`);
  if (fs.existsSync(folder)) return folder;

  fs.mkdirSync(path.dirname(folder), { recursive: true, mode: 0o700 });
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

const dist = path.join(root, 'dist');
require(path.join(fs.existsSync(dist) ? dist : cachedBundle(), 'cli.cjs'));
