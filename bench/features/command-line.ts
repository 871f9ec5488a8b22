import { rethread } from '../support/rethread.ts';
import { openTerminal } from '../support/terminal.ts';
import { median, repeat } from '../support/timing.ts';
import { otherAgent, SCAN_LIMIT_MS, type Subject, timeScan, type Timing } from './subject.ts';

const WITHIN_MS = 1000;

export async function* onCommandLine({
  home,
  runs,
  cwd,
  file,
  typical,
  largest,
  day,
}: Subject): AsyncIterable<Timing> {
  const handOff = (ref: string) => ['fork', ref, '--to', otherAgent(ref), '--cwd', cwd, '--dry-run'];
  const commands: (readonly [Timing[0], string[], expected?: string])[] = [
    ['outline', ['show', typical, '--outline']],
    ['largestOutline', ['show', largest, '--outline']],
    ['blameFile', ['blame', file], 'Evidence'],
    ['blameLine', ['blame', `${file}:2`], 'Evidence'],
    ['blameCommit', ['blame', '--commit', 'HEAD'], 'Evidence'],
    ['waiting', ['status']],
    ['failed', ['list', 'is:failed']],
    ['log', ['log', day], day],
    ['cost', ['stats'], '$'],
    ['handOff', handOff(typical)],
    ['largestHandOff', handOff(largest)],
  ];
  for (const [feature, args, expected = ''] of commands) {
    const once = async () => {
      const { ms, output } = await home.run(rethread(...args), { cwd });
      if (!output.includes(expected)) throw new Error(`${args.join(' ')} printed ${output.slice(-300)}`);
      return ms;
    };
    yield [feature, median(await repeat(runs, once, WITHIN_MS))];
  }
  // On a terminal it says how far it has come.
  const terminal = openTerminal(rethread('secrets'), home, cwd);
  yield ['secrets', await timeScan(terminal, terminal.startedAt, SCAN_LIMIT_MS.commandLine)];
  terminal.end();
  await terminal.exited;
}
