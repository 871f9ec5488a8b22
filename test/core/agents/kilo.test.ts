import { expect, it } from 'vitest';
import { kilo } from '../../../src/core/agents/kilo/kilo.ts';
import { cliIn } from '../../support/cli.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import { KILO_DATABASE, kiloStore } from '../../support/stores/kilo.ts';
import { OPENCODE_DATABASE, opencodeStore, V1_SCHEMA, v1Rows } from '../../support/stores/opencode.ts';

it("leaves out the subagent's cost that it adds to a message", () => {
  const reply = {
    role: 'assistant',
    cost: 5,
    tokens: { input: 9 },
    parts: [{ type: 'step-finish', cost: 2 }],
  };
  const home = scratchHome({ [KILO_DATABASE]: databaseBytes(V1_SCHEMA, v1Rows('ses_1', [reply])) });
  expect(readStore(kilo, home)[0].usage).toMatchObject([{ cost: 2 }]);
});

it("lists each session once where its database and OpenCode's are in one folder", () => {
  const [own, other] = [kiloStore(1, ['hello', 'hi']), opencodeStore(2, ['hello', 'hi'])];
  const home = scratchHome({
    'db/kilo.db': own.files[KILO_DATABASE],
    'db/opencode.db': other.files[OPENCODE_DATABASE],
  });
  const { json } = cliIn(home, { KILO_DB: `${home}/db/kilo.db`, OPENCODE_DB: `${home}/db/opencode.db` });
  expect(json('list').sessions.map(({ ref }) => ref)).toEqual([`opencode:${other.id}`, `kilo:${own.id}`]);
});
