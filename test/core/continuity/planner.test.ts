import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makePlan } from '../../../src/core/continuity/planner.ts';

const FORK = { args: ['--own-fork'], id: 'new' };
const OFFER = { args: ['--resume', 'new'], id: 'new', isImport: false };
const USUAL = {
  session: { ref: 'one:old', id: 'old', cwd: '/shop', branch: 'main', sourceGone: false },
  target: {
    profile: 'one',
    agent: 'one',
    label: 'One',
    isOwn: true,
    command: ['one'],
    program: '/bin/one',
    env: {},
    unset: [],
  },
  others: [{ profile: 'two', label: 'Two' }],
  folder: { path: '/shop', exists: true, isMoved: false, wasLost: false, branch: 'main', alternatives: [] },
  own: { resume: ['--resume', 'old'] },
  offers: { newId: 'new', fork: FORK, records: OFFER, text: OFFER },
  memory: { compacted: 0, cutOff: 0 },
  changedFiles: [],
  recap: { request: 'Why?', reply: 'Because.' },
  rememberedArgs: [],
};

const merge = (base, change) => ({
  ...base,
  ...Object.fromEntries(
    Object.entries<object>(change).map(([key, value]) => [
      key,
      Array.isArray(value) ? value : { ...base[key], ...value },
    ]),
  ),
});
const plan = (intent, ...changes) =>
  makePlan({ action: 'resume', ref: 'one:old', ...intent }, changes.reduce(merge, USUAL));

const GONE = { session: { sourceGone: true }, own: { putBack: { differences: [], isImport: false } } };
const LOST = { session: { sourceGone: true }, own: { putBack: { refused: 'Not kept.' } } };
const REFUSED = { own: { resume: { refused: 'Only the latest.' } }, offers: { fork: undefined } };
const OPEN = { own: { openIn: 'One (process 7)' } };
const ARCHIVED = { own: { unarchive: ['unarchive', 'old'] } };
const UNINSTALLED = { target: { program: null } };
const NO_FOLDER = {
  folder: { exists: false, wasLost: true, alternatives: [{ path: '/twin', why: 'a worktree' }] },
};
const MOVED = { folder: { path: '/new', isMoved: true, wasLost: true } };
const FOLLOWS = { own: { folderArgs: ['--cd', '/new'] } };
const FOREIGN = { target: { isOwn: false }, offers: { fork: undefined, records: undefined } };
const UNWRITABLE = { offers: { records: undefined, text: undefined, attach: { args: ['read it'] } } };
const IMPORTS = { offers: { records: undefined, text: { ...OFFER, isImport: true } } };
const LATE = { offers: { fork: { ...FORK, isSavedLate: true } } };
const chosen = (...ids) => ({ offers: { attachment: { ids, label: 'some' } } });
const fork = { action: 'fork' };

test.each([
  ['an ordinary resume', {}, [], 'native', [], null],
  ['a deleted session', {}, [GONE], 'native', ['put-back'], 'session-gone'],
  ['a deleted session, once agreed', { putBack: true }, [GONE], 'native', ['put-back'], null],
  ['a deleted session with no originals', {}, [LOST], 'fresh', [], 'unable'],
  ['an archived session', {}, [ARCHIVED], 'native', ['unarchive'], 'archived'],
  ['one that the agent cannot resume', {}, [REFUSED], 'fresh', [], 'unable'],
  ['the same, once agreed', { fresh: true }, [REFUSED], 'fresh', [], null],
  ['one that is open', { putBack: true, fresh: true }, [OPEN], 'native', [], 'open-elsewhere'],
  ['no program', {}, [UNINSTALLED], 'native', [], 'not-installed'],
  ['no program, for a chat', { open: 'chat' }, [UNINSTALLED], 'native', [], null],
  ['no folder', {}, [NO_FOLDER], 'native', [], 'folder-gone'],
  ['no folder and no program', {}, [NO_FOLDER, UNINSTALLED], 'native', [], 'not-installed'],
  ['a move that the agent follows', { cwd: '/new' }, [MOVED, FOLLOWS], 'native', ['remember-folder'], null],
  ['a move that it does not', { cwd: '/new' }, [MOVED], 'copied', ['remember-folder', 'copy-records'], null],
  ['a fork', fork, [], 'native', [], null],
  ['a fork that the agent would save late', fork, [LATE], 'copied', ['copy-records'], null],
  ['the same, with no records to copy', fork, [LATE, { offers: { records: undefined } }], 'native', [], null],
  ['chosen messages', fork, [chosen('m')], 'attached', ['write-context'], null],
  ['chosen messages with no writer', fork, [chosen('m'), UNWRITABLE], 'attached', ['attach'], null],
  ['no message chosen', fork, [chosen()], 'fresh', [], null],
  ['no message chosen, and no launch', { ...fork, open: 'none' }, [chosen()], 'fresh', [], 'unable'],
  ['a fork of an open session', fork, [OPEN], 'native', [], null],
  ['a fork at a message', { ...fork, at: 'm' }, [], 'copied', ['copy-records'], null],
  [
    'a fork that is not launched',
    { ...fork, open: 'none' },
    [UNINSTALLED, NO_FOLDER],
    'copied',
    ['copy-records'],
    null,
  ],
  ['a fork of a deleted session', fork, [GONE], 'copied', ['copy-records'], null],
  ['a handoff', fork, [FOREIGN], 'copied', ['copy-text'], null],
  [
    'an import with no program',
    { ...fork, open: 'none' },
    [IMPORTS, UNINSTALLED],
    'copied',
    ['copy-text'],
    'not-installed',
  ],
  ['a handoff with no writer', fork, [FOREIGN, UNWRITABLE], 'attached', ['attach'], null],
  [
    'putting back with no program or folder',
    { action: 'put-back' },
    [GONE, UNINSTALLED, NO_FOLDER],
    'native',
    ['put-back'],
    null,
  ],
  ['putting back what is there', { action: 'put-back' }, [], 'native', [], null],
])('%s', (_name, intent, changes, continuity, steps, obstacle) => {
  const made = plan(intent, ...changes);
  expect([made.continuity, made.steps.map(({ kind }) => kind), made.obstacle?.kind ?? null]).toEqual([
    continuity,
    steps,
    obstacle,
  ]);
});

test('it warns of what the agent will not remember and of what went stale', () => {
  const stale = {
    memory: { compacted: 8, cutOff: 2 },
    changedFiles: [{ path: 'a.ts' }, { path: 'b.ts', isGone: true }],
    folder: { branch: 'next' },
  };
  expect(plan({}, stale).warnings.map(({ text }) => text)).toEqual([
    expect.stringContaining('will not remember the first 2 messages'),
    expect.stringContaining('a summary in place of up to 8 earlier messages'),
    'Changed since the session: a.ts, b.ts (gone).',
    'It was on branch main; the folder is now on next.',
  ]);
  // Text is made from all that is shown.
  expect(plan(fork, stale, FOREIGN).warnings.map(({ kind }) => kind)).toEqual(['stale-files', 'branch']);
});

test.each([
  [
    ['--resume', '-x'],
    ['one', '--resume=-x', '--yes'],
  ],
  [
    ['resume', '-x'],
    ['one', 'resume', '--yes', '--', '-x'],
  ],
])('an id that looks like an option stays an id: %j', (resume, command) => {
  expect(plan({ args: ['--yes'] }, { session: { id: '-x' }, own: { resume } }).command).toEqual(command);
});

const TROUBLES = [
  GONE,
  LOST,
  REFUSED,
  OPEN,
  ARCHIVED,
  UNINSTALLED,
  NO_FOLDER,
  MOVED,
  FOLLOWS,
  UNWRITABLE,
  IMPORTS,
];
const intents = fc.record(
  {
    action: fc.constantFrom('resume', 'fork'),
    open: fc.constantFrom('terminal', 'chat', 'none'),
    putBack: fc.boolean(),
    fresh: fc.boolean(),
  },
  { requiredKeys: ['action'], noNullPrototype: true },
);

test('whatever is wrong, a plan that may run keeps the promises', () => {
  const keepsPromises = (intent, troubles) => {
    const made = plan(intent, ...troubles);
    const { own, folder, target } = troubles.reduce(merge, USUAL);
    const kinds = made.steps.map(({ kind }) => kind);
    expect(JSON.parse(JSON.stringify(made))).toEqual(made);
    expect(made.reason).toMatch(/^[^\n]+$/);
    expect(made.obstacle?.choices.length).not.toBe(0);
    if (made.obstacle) return;
    if (made.continuity === 'fresh') expect(intent.fresh).toBe(true);
    if (kinds.includes('put-back') || kinds.includes('unarchive')) expect(intent.putBack).toBe(true);
    if ((intent.open ?? 'terminal') === 'terminal')
      expect([folder.exists, target.program]).toEqual([true, '/bin/one']);
    if (made.ref !== made.from) return;
    expect(own.openIn).toBeUndefined();
    expect(kinds.includes('put-back')).toBe(own.putBack !== undefined);
  };
  fc.assert(fc.property(intents, fc.subarray(TROUBLES, { maxLength: 4 }), keepsPromises), {
    seed: 1,
    numRuns: 1000,
  });
});
