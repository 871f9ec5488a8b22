import fs from 'node:fs';
import path from 'node:path';
import { BIN, cleanEnv, cliIn } from './cli.ts';
import { scratchFolder, writeFiles } from './scratch.ts';
import { claudeStore } from './stores/claude.ts';
import { openTerminal } from './terminal.ts';

const AGENT = `#!/bin/sh
case $1 in --mcp-config=*) shift ;; -c) shift 2 ;; esac
echo "agent \${0##*/} in \${PWD##*/} with $*"
read -r line
echo "agent read $line"
exit 7
`;

/** A home with two projects, and programs that say how they were started, but for the thread tools, and then read a line. */
export function pickerHome(storesIn) {
  const home = scratchFolder();
  const folders = { shop: path.join(home, 'shop'), blog: path.join(home, 'blog') };
  for (const folder of Object.values(folders)) fs.mkdirSync(folder);
  /** A higher number is a later session. */
  const session = (n, texts, options = {}) =>
    claudeStore(n, texts, {
      cwd: folders.shop,
      start: new Date(Date.UTC(2026, 2, 1, n)).toISOString(),
      ...options,
    });
  const add = (stores) => {
    writeFiles(home, Object.assign({}, ...stores.map((store) => store.files)));
    cliIn(home).json('refresh');
    return stores;
  };
  writeFiles(home, { 'bin/claude': AGENT, 'bin/codex': AGENT });
  for (const name of ['claude', 'codex']) fs.chmodSync(path.join(home, 'bin', name), 0o755);
  const stores = add(storesIn(session, folders));
  const open = ({ env = {}, ...size } = {}) =>
    openTerminal([process.execPath, BIN], { env: cleanEnv(home, env), cwd: folders.shop, ...size });
  /** Resolves once the refresh that the picker starts has ended. */
  const opened = async (options = {}) => {
    const picker = open(options);
    await picker.waitFor((screen) => screen.includes('▌') && !screen.includes('indexing'));
    return picker;
  };
  return { home, ...folders, stores, session, add, open, opened, cli: cliIn(home) };
}

/** For `waitFor`: the selected row has this text. */
export const selects = (text) => (screen) =>
  screen.split('\n').some((line) => line.startsWith('▌') && line.includes(text));

export const lacks = (text) => (screen) => !screen.includes(text);

/** The emulator's cell where a text starts, on a line without wide characters before it. */
export function cellAt(terminal, text) {
  const lines = terminal.screen().split('\n');
  const row = lines.findIndex((line, at) => at > 0 && line.includes(text));
  return terminal.display.buffer.active.getLine(row).getCell(lines[row].indexOf(text));
}
