import { hasFound, hasSearched, withPicker } from '../support/picker.ts';
import type { Screen, Terminal } from '../support/terminal.ts';
import { COMMON_WORD } from '../support/typing.ts';
import { SCAN_LIMIT_MS, type Subject, timeScan, type Timing } from './subject.ts';

const [CTRL_O, CTRL_U, ENTER, TAB] = ['\x0f', '\x15', '\r', '\t'];

type Step = readonly [keys: string, isShown: (screen: Screen) => boolean];

const paste = (query: string) => `${CTRL_U}\x1b[200~${query}\x1b[201~`;
const find = (query: string): Step => [paste(query), hasFound(query)];
const press = (keys: string, text: RegExp): Step => [keys, ({ lines }) => text.test(lines.join('\n'))];

/** From each step's keys to its frame, added up. */
async function take(terminal: Terminal, ...steps: Step[]): Promise<number> {
  let ms = 0;
  for (const [keys, isShown] of steps) {
    const pressedAt = performance.now();
    terminal.type(keys);
    ms += (await terminal.frame(isShown)) - pressedAt;
  }
  return ms;
}

function scan(terminal: Terminal): Promise<Timing[1]> {
  terminal.type('S');
  return timeScan(terminal, performance.now(), SCAN_LIMIT_MS.others);
}

/** Each once, in a new picker that has searched before. */
export async function* inPicker({ home, cwd, file, word }: Subject): AsyncIterable<Timing> {
  const toList = press(TAB, /\? more/);
  const toLargest = find(word);
  const inState = (query: string): Step => [paste(query), hasSearched(query)];
  const features: (readonly [Timing[0], before: Step[], work: (terminal: Terminal) => Promise<Timing[1]>])[] =
    [
      [
        'largestOutline',
        [toLargest, press(CTRL_O, /sessions +Esc back/)],
        (at) => take(at, press('o', /read from here/)),
      ],
      ['blameFile', [], (at) => take(at, find(`blame:${file}`))],
      ['blameLine', [], (at) => take(at, find(`blame:${file}:2`))],
      ['blameCommit', [], (at) => take(at, find('commit:HEAD'))],
      ['waiting', [], (at) => take(at, inState('is:waiting'))],
      ['failed', [], (at) => take(at, inState('is:failed'))],
      ['latestLog', [toList, press('L', /Yesterday/)], (at) => take(at, press('2', /Work log: /))],
      ['cost', [toList, press('$', /All time/)], (at) => take(at, press('3', /All time: /))],
      ['secrets', [toList], scan],
      [
        'largestHandOff',
        [toLargest, toList, press('h', /Hand off to/)],
        (at) => take(at, press(ENTER, /From where\?/), press(ENTER, /Before it starts|Hand off\?/)),
      ],
    ];
  for (const [feature, before, work] of features) {
    const measure = async (terminal: Terminal) => {
      await take(terminal, find(COMMON_WORD), ...before);
      return work(terminal);
    };
    yield [feature, await withPicker(home, measure, cwd)];
  }
}
