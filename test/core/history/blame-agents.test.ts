// Each of these agents has its own way of spelling an edit.
import { expect, test } from 'vitest';
import { blameHome, TOTAL } from '../../support/blame.ts';
import { writeFiles } from '../../support/scratch.ts';
import {
  ANTIGRAVITY_SCHEMA,
  antigravityRows,
  callSteps,
  userStep,
} from '../../support/stores/antigravity.ts';
import { claudeCall, claudeStore } from '../../support/stores/claude.ts';
import { clineReply, environment, taskFiles, taskFolder, taskRequest } from '../../support/stores/cline.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import { GOOSE_FOLDER, GOOSE_SCHEMA, gooseCall, gooseRows, gooseText } from '../../support/stores/goose.ts';

const BLOCKS = `<<<<<<< SEARCH\n=======\n${TOTAL}>>>>>>> REPLACE`;
const DESKTOP = '.config/Claude/local-agent-mode-sessions/a/o/local_1';

const task = (extension, shop, reply) =>
  taskFiles(taskFolder(extension, '1'), [
    taskRequest(['<task>\nTotal\n</task>'], environment(shop)),
    clineReply(reply),
  ]);

const STORES = {
  cline: (shop, cart) =>
    task('saoudrizwan.claude-dev', shop, {
      type: 'tool_use',
      id: '1',
      name: 'replace_in_file',
      input: { absolutePath: cart, diff: BLOCKS },
    }),
  roo: (shop) =>
    task(
      'rooveterinaryinc.roo-cline',
      shop,
      `<apply_diff><path>src/cart.ts</path><diff>\n${BLOCKS}\n</diff></apply_diff>`,
    ),
  antigravity(shop, cart) {
    const steps: object[] = [
      userStep('Total'),
      ...callSteps('1', 'write_to_file', { TargetFile: cart, CodeContent: TOTAL }),
    ];
    return {
      '.gemini/antigravity/conversations/1.db': databaseBytes(
        ANTIGRAVITY_SCHEMA,
        antigravityRows(steps, shop),
      ),
    };
  },
  goose(shop, cart) {
    const call = gooseCall(
      '1',
      'developer__text_editor',
      { command: 'write', path: cart, file_text: TOTAL },
      {},
    );
    const rows = gooseRows('1', [gooseText('user', 'Total'), ...call], { working_dir: shop });
    return { [`${GOOSE_FOLDER}/sessions.db`]: databaseBytes(GOOSE_SCHEMA, rows) };
  },
  claude(shop) {
    const call = claudeCall('1', 'Write', {
      file_path: '/sessions/calm-otter/mnt/shop/src/cart.ts',
      content: TOTAL,
    });
    const { files } = claudeStore(1, ['Total', call], {
      cwd: '/sessions/calm-otter',
      root: `${DESKTOP}/.claude`,
    });
    return { ...files, [`${DESKTOP}.json`]: { userSelectedFolders: [shop] } };
  },
};

test.each(Object.keys(STORES))('blame finds the lines that %s wrote', async (agent) => {
  const { home, shop, cart, refreshed } = blameHome();
  writeFiles(home, STORES[agent](shop, cart));
  writeFiles(shop, { 'src/cart.ts': TOTAL });
  const { ofFile } = await refreshed();
  expect(ofFile('src/cart.ts', 2).sessions).toMatchObject([
    { ref: expect.stringMatching(`^${agent}:`), prompt: 'Total' },
  ]);
});
