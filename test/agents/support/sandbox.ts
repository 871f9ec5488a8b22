import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { openTerminal, type Terminal } from '../../support/terminal.ts';
import { startModel, type Step } from './model.ts';
import { addCommand, addPrograms } from './programs.ts';
import { SETUPS, type SetupName } from './setups.ts';

const RETHREAD = path.resolve(import.meta.dirname, '../../../bin/rethread.cjs');
const PATIENCE = 120_000;

/** A process or its file may be gone by the time it is looked at. */
function unlessGone(look, otherwise) {
  try {
    return look();
  } catch {
    return otherwise;
  }
}

/** Whether a process works in the folder, or has a file of it open. */
function isUsing(pid: string, folder: string) {
  const links = ['cwd', ...unlessGone(() => fs.readdirSync(`/proc/${pid}/fd`), []).map((fd) => `fd/${fd}`)];
  const isInside = (link) =>
    `${unlessGone(() => fs.readlinkSync(`/proc/${pid}/${link}`), '')}/`.startsWith(`${folder}/`);
  return Number(pid) !== process.pid && links.some(isInside);
}

/** Daemons leave their parent and process group, but stay in the sandbox's folder. Only this run's processes are visible. */
async function killAll(root: string) {
  await vi.waitFor(() => {
    const pids = fs.readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && isUsing(pid, root));
    for (const pid of pids) process.kill(Number(pid), 'SIGKILL');
    expect(pids).toEqual([]);
  }, PATIENCE);
}

/** An agent that is still starting may discard input. A retry clears the line, in case the last was only slow. */
async function fillInput(terminal: Terminal, text: string, tries = 20) {
  terminal.paste(text);
  try {
    await terminal.waitFor(text, PATIENCE / 20);
  } catch (error) {
    if (tries === 1) throw error;
    terminal.press('ctrlU');
    await fillInput(terminal, text, tries - 1);
  }
}

/**
 * A scratch home in which these real agents are installed and talk to a scripted model.
 * `rethread` is on its PATH. Every process started in it is killed when the test ends.
 */
export async function openSandbox(...names: SetupName[]) {
  const root = scratchFolder();
  const [home, project, bin, temp] = ['home', 'home/project', 'bin', 'tmp'].map((name) => {
    fs.mkdirSync(path.join(root, name));
    return path.join(root, name);
  });
  const model = await startModel();
  const env: Record<string, string> = {
    HOME: home,
    TMPDIR: temp,
    PATH: `${bin}:/usr/bin:/bin`,
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
  };

  addCommand(bin, 'node', [process.execPath]);
  addCommand(bin, 'rethread', [process.execPath, RETHREAD]);
  for (const setup of names.map((name) => SETUPS[name])) {
    const place = { url: model.url, project };
    addPrograms(bin, setup.programs);
    writeFiles(home, setup.files?.(place) ?? {});
    Object.assign(env, setup.env?.(place));
  }
  onTestFinished(() => killAll(root));
  execFileSync('git', ['init', '--quiet', '--initial-branch=main', project], { env });

  /** Runs a command to its end, by default in the project, with no input. */
  function run([command, ...args]: string[], cwd = project) {
    return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
      const options = { cwd, env, timeout: PATIENCE, maxBuffer: Infinity };
      execFile(command, args, options, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      ).stdin.end();
    });
  }

  async function outputOf(command: string[]) {
    const { code, stdout, stderr } = await run(command);
    expect(code, `${command.join(' ')}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  return {
    home,
    /** A git repository that every agent trusts. */
    project,
    /** First on PATH. Remove a file from it to uninstall that program. */
    bin,
    env,
    model,
    run,
    /** Runs `rethread COMMAND --json ...`, which must succeed, and gives its data. */
    rethread: async (command: string, ...args: string[]) =>
      JSON.parse(await outputOf(['rethread', command, '--json', ...args])),
    /** Runs a command on a terminal, by default in the project. */
    terminal: (command: string[], cwd = project) =>
      openTerminal(command, { env, cwd, columns: 120, rows: 50 }),
    /** Ends every agent, daemon and server, as a reboot would. */
    killAll: () => killAll(root),

    /** Has the agent answer one prompt in a new session, without its interface. */
    async makeSession(name: SetupName, prompt: string, ...steps: Step[]) {
      model.script(prompt, ...steps);
      await outputOf([Object.keys(SETUPS[name].programs)[0], ...SETUPS[name].headless(prompt)]);
    },

    /** Sends a prompt in the agent's own interface, waits for the reply, and gives what the model was sent. */
    async converse(name: SetupName, terminal: Terminal, prompt: string, reply: string) {
      model.script(prompt, reply);
      await terminal.waitFor(SETUPS[name].ready, PATIENCE);
      // Some draw their input box before they listen to it.
      await terminal.waitFor(() => terminal.display.modes.bracketedPasteMode, PATIENCE);
      await fillInput(terminal, prompt);
      // An Enter that follows a paste closely is taken for part of it, so it is repeated until it counts.
      await vi.waitFor(
        () => {
          if (model.received(prompt)) return;
          terminal.press('enter');
          throw new Error(`The prompt was not sent:\n${terminal.screen()}`);
        },
        { timeout: PATIENCE, interval: 1000 },
      );
      await terminal.waitFor(reply, PATIENCE);
      return model.conversationAt(prompt);
    },
  };
}
