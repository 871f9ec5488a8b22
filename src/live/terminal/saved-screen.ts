// A terminal's last screen, on disk. That of a session lies in the session's folder, and goes when it is deleted.
import fs from 'node:fs';
import { StoreScan } from '../../core/agents/toolkit/store-scan.ts';
import { number, string } from '../../core/base/json.ts';
import { writePrivateFile } from '../../core/base/replace-file.ts';
import type { Screen } from './screen.ts';
import type { TerminalTab } from './terminal-tab.ts';

/** An agent draws its conversation again when it resumes, so only a shell keeps more than the screen. */
const SHELL_SCROLLBACK = 500;

export function saveScreen(tab: TerminalTab, screen: Screen): void {
  const file = tab.screenFile;
  if (!tab.mayBeKept) return fs.rmSync(file, { force: true });
  const data = screen.picture(tab.isShell ? SHELL_SCROLLBACK : 0);
  writePrivateFile(file, JSON.stringify({ ...screen.size, data }));
}

export function loadScreen(tab: TerminalTab, screen: Screen): Promise<void> {
  const saved = new StoreScan(tab.screenFile).json('');
  const [cols, rows] = [number(saved.cols), number(saved.rows)];
  if (cols && rows) screen.resize({ cols, rows });
  return screen.write(string(saved.data) ?? '');
}
