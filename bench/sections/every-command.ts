// The commands that the other sections leave out. Many change something, so each runs once.
import fs from 'node:fs';
import path from 'node:path';
import { object, objects, string } from '../../src/core/base/json.ts';
import type { Bench } from '../bench.ts';
import { refOf, type SessionFile } from '../corpus/corpus.ts';
import { Home, jsonOf, type Ran } from '../support/home.ts';
import { untilQuiet, withPeakMemory } from '../support/processes.ts';
import { configure, createProject } from '../support/project.ts';
import { duration, megabytes, type Row } from '../support/report.ts';
import { countSessions, rethread, untilKept } from '../support/rethread.ts';
import { openTerminal } from '../support/terminal.ts';

/** Runs commands in a home, and collects their figures. */
class Stopwatch {
  readonly rows: Row[] = [];
  readonly #home: Home;
  readonly #cwd: string;

  constructor(home: Home, cwd: string) {
    [this.#home, this.#cwd] = [home, cwd];
  }

  /** In the words of `command`, those in capitals stand for the `values`. */
  async time(command: string, note = '', ...values: string[]): Promise<Ran> {
    const args = command.split(' ').map((word) => (/^[A-Z]+$/.test(word) && values.shift()) || word);
    const keepsOnlyEnd = !args.includes('--json');
    const ran = await withPeakMemory(() =>
      this.#home.run(rethread(...args), { cwd: this.#cwd, keepsOnlyEnd }),
    );
    await untilKept();
    const figures = {
      Time: duration(ran.ms),
      CPU: duration(ran.cpuMs),
      'Peak memory': megabytes(ran.peakBytes),
    };
    this.rows.push([`\`${command}\`${note && `, ${note}`}`, figures]);
    return ran;
  }
}

async function importInto(
  empty: Home,
  watch: Stopwatch,
  file: string,
  note: string,
  sessions: number,
): Promise<void> {
  const own = new Stopwatch(empty, empty.folder);
  await own.time('import FILE', `${note}, ${megabytes(fs.statSync(file).size)}`, file);
  if ((await countSessions(empty)) !== sessions) throw new Error(`Importing ${note} lost sessions.`);
  watch.rows.push(...own.rows);
  empty.remove();
  fs.rmSync(file);
}

async function onSession(
  bench: Bench,
  watch: Stopwatch,
  cwd: string,
  session: SessionFile,
  note: string,
): Promise<void> {
  const [home, ref] = [bench.home(), refOf(session)];
  const time = (command: string, ...values: string[]) => watch.time(command, note, ref, ...values);
  const output = path.join(bench.scratch, 'export');
  const messages = objects(jsonOf(await time('show REF --json')).messages);
  const middle =
    string(messages.slice(messages.length >> 1).find(({ role }) => role === 'user')?.id ?? messages[0]?.id) ??
    '';
  await time('show REF --full');
  await time('show REF --at MESSAGE', middle);
  await time('export REF --format md --from MESSAGE --no-tools -o FILE', middle, output);
  for (const format of ['md', 'html']) await time(`export REF --format ${format} -o FILE`, output);
  for (const kind of ['', '--full ']) {
    await time(`export REF ${kind}-o FILE`, output);
    await importInto(new Home(bench.scratch), watch, output, `${kind}export of ${note}`, 1);
  }
  await time('memory save REF MESSAGE', middle);
  await time('resume REF --cwd FOLDER', cwd);

  const other = session.agent === 'claude' ? 'codex' : 'claude';
  for (const [how, ...values] of [['--at MESSAGE', middle], [`--to ${other}`]]) {
    const fork = jsonOf(await time(`fork REF --cwd FOLDER ${how} --no-launch --json`, cwd, ...values));
    await home.run(rethread('delete', string(fork.ref) ?? '', '--yes'));
  }
  await time('delete REF --yes');
  await time('re-add REF');
  await home.run(rethread('refresh'));
  // It comes back as a file of the home's own, so the corpus is left alone.
  fs.rmSync(path.join(home.folder, session.file));
  await time('put-back REF');
  await home.run(rethread('refresh'));
}

async function onProject(watch: Stopwatch, file: string): Promise<void> {
  await watch.time('index', 'first');
  await watch.time('index', 'nothing changed');
  const note = String(object(jsonOf(await watch.time('memory add TEXT --json', '', 'Use tabs')).note).id);
  for (const command of [
    'repo',
    'memory',
    'context',
    'context --about cache --print',
    'list --here',
    'secrets',
  ])
    await watch.time(command);
  await watch.time('context --file FILE --print', '', file);
  await watch.time('memory edit NOTE TEXT', '', note, 'Use spaces');
  await watch.time('memory remove NOTE', '', note);
}

async function onServer(home: Home, watch: Stopwatch): Promise<void> {
  await watch.time('ui --no-open', 'starting the server');
  await untilQuiet();
  for (const command of ['ui --no-open', 'status']) await watch.time(command);
  const chat = openTerminal(rethread('chat', '--agent', 'scripted'), home);
  const shownAt = await chat.frame(({ typed }) => typed.includes('›'));
  watch.rows.push(['`chat`, to its prompt', { Time: duration(shownAt - chat.startedAt) }]);
  await watch.time('stop');
  chat.end();
  await chat.exited;
}

/** Gives the rows that were taken, even if the work then failed. */
async function* timing(
  bench: Bench,
  work: (watch: Stopwatch, project: { cwd: string; file: string }) => Promise<void>,
): AsyncIterable<Row> {
  const home = await bench.indexed();
  const project = await createProject(home, bench.inputs.seed);
  const watch = new Stopwatch(home, project.cwd);
  try {
    await work(watch, project);
  } finally {
    yield* watch.rows;
  }
}

export const everyCommand = (bench: Bench): AsyncIterable<Row> =>
  timing(bench, async (watch, { cwd, file }) => {
    const { typical, largest } = bench.corpus;
    const plain = [
      '--help',
      'list --all',
      'stats',
      'completion bash',
      'mcp --print-config claude',
      'service install',
      'service uninstall',
      'demo --json',
    ];
    for (const command of plain) await watch.time(command);
    for (const mark of ['rename REF Title', 'favorite REF', 'unfavorite REF', 'archive REF', 'unarchive REF'])
      await watch.time(mark, '', refOf(typical));
    await onSession(bench, watch, cwd, typical, 'a typical session');
    await onSession(bench, watch, cwd, largest, 'the largest session');
    await onProject(watch, file);
    await onServer(bench.home(), watch);
  });

/** It ends by deleting every session, so the next section indexes anew. */
export const wholeHistory = (bench: Bench): AsyncIterable<Row> =>
  timing(bench, async (watch) => {
    const [home, output] = [bench.home(), path.join(bench.scratch, 'export')];
    await watch.time('doctor --verify');
    for (const kind of ['--all', '--all --full']) {
      await watch.time(`export ${kind} -o FILE`, '', output);
      await importInto(new Home(bench.scratch), watch, output, `export ${kind}`, await countSessions(home));
    }
    await watch.time('refresh --rebuild');
    await watch.time('delete --query the --dry-run');
    const [{ cwd } = {}] = objects(jsonOf(await home.run(rethread('list', '--json'))).sessions);
    configure(home, { exclude: [cwd] });
    await watch.time('prune --yes --last-copies', 'of an excluded project');
    configure(home, { session: { maxSessions: Math.ceil(bench.corpus.sessions.length / 100) } });
    await watch.time('refresh', 'evicting what is beyond session.maxSessions');
    await watch.time('delete --recent --yes --last-copies', `${await countSessions(home)} sessions`);
    if ((await countSessions(home)) > 0) throw new Error('Some sessions were not deleted.');
    home.reset(bench.corpus);
  });
