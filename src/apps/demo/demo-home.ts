import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { AGENTS } from '../../core/agents/agents.ts';
import { BUNDLE_FOLDER } from '../../core/base/build.ts';
import { type Env, findPlaces } from '../../core/base/places.ts';
import { createPrivateFolder } from '../../core/base/private-files.ts';
import { settingsFile } from '../../core/base/settings.ts';
import { History } from '../../core/history/history.ts';
import { filesOf, idOf, touchedFiles } from './formats.ts';
import { SERVICES } from './scripts/services.ts';
import { SHOP } from './scripts/shop.ts';

export interface DemoHome {
  /** The whole environment to run in. Nothing in it leads to a real store, setting or agent. */
  readonly env: Env;
  /** One of the made-up projects. */
  readonly cwd: string;
  readonly remove: () => void;
}

const SCRIPTS = [...SHOP, ...SERVICES];
const HARMLESS_VARIABLE = /^(?:TERM|COLORTERM|NO_COLOR|LANG|LC_\w+|TZ|SystemRoot|RETHREAD_DEBUG)$/i;

const REFUSE_CHAT = `echo 'This is the demo, so no real agent starts. To chat, choose the agent "scripted".' >&2; exit 1`;

/** Stands in for every agent's program, so that all else runs as it really does. It abridges settings given as JSON. */
const STAND_IN = `#!/bin/sh
case "$*" in --acp*|acp|'agent stdio') ${REFUSE_CHAT};; esac
printf 'This is the demo, so no agent starts. In %s, Rethread would run:\\n  %s' "$PWD" "\${0##*/}"
for arg; do case "$arg" in *=[[{\\"]*) printf ' %s=...' "\${arg%%=*}";; *) printf ' %s' "$arg";; esac; done
echo
`;

function write(file: string, text: string, mode = 0o600): string {
  createPrivateFolder(path.dirname(file));
  fs.writeFileSync(file, text, { mode });
  return file;
}

const projectIn = (home: string, name: string) => path.join(home, 'code', name);

async function furnish(home: string, env: Env): Promise<void> {
  for (const program of AGENTS.flatMap((agent) => agent.programs ?? []))
    write(path.join(home, 'bin', program), STAND_IN, 0o700);
  for (const { program } of AGENTS.flatMap(({ acp }) => acp?.adapter ?? []))
    write(path.join(home, 'bin', program), `#!/bin/sh\n${REFUSE_CHAT}\n`, 0o700);
  const scripted = {
    acp: [process.execPath, path.join(BUNDLE_FOLDER, 'scripted-agent.cjs')],
    chatArgs: ['--read-only'],
  };
  write(settingsFile(findPlaces(env)), JSON.stringify({ agents: { scripted } }, null, 2));
  const now = Date.now();
  const lastYear = new Date(now - 365 * 86_400_000);
  const expiring = SCRIPTS.flatMap((script) => {
    const cwd = projectIn(home, script.project);
    createPrivateFolder(cwd);
    // Older than every session, or a plan would call them changed.
    for (const [name, text] of touchedFiles(script))
      fs.utimesSync(write(path.join(cwd, name), `${text}\n`), lastYear, lastYear);
    const files = Object.entries(filesOf(script, cwd, now)).map(([name, content]) =>
      write(
        path.join(home, name),
        typeof content === 'string' ? content : content.map((row) => `${JSON.stringify(row)}\n`).join(''),
      ),
    );
    return script.isGone ? files : [];
  });

  const history = new History(env);
  try {
    await history.refresher.refresh();
    for (const file of expiring) fs.rmSync(file);
    await history.refresher.refresh();
    for (const { name, agent } of SCRIPTS.filter((script) => script.isFavorite))
      history.marks.set(`${agent}:${idOf(name)}`, { favorite: true });
  } finally {
    history.close();
  }
}

/** A throw-away home with made-up sessions, already indexed and kept. It goes with `remove`, or when the process exits. */
export async function createDemoHome(callerEnv: Env): Promise<DemoHome> {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'rethread-demo-')));
  const remove = () => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  process.once('exit', remove);
  const kept = Object.entries(callerEnv).filter(([name]) => HARMLESS_VARIABLE.test(name));
  const env = { ...Object.fromEntries(kept), HOME: home, USERPROFILE: home, PATH: path.join(home, 'bin') };
  await furnish(home, env);
  return { env, cwd: projectIn(home, 'shop'), remove };
}
