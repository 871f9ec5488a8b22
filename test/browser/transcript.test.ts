import { expect, test } from 'vitest';
import { claudeCall, claudeResult, claudeStore } from '../support/stores/claude.ts';
import { openDemo, openStores, showHistory } from './support/history.ts';
import { checkScreen, expectTexts } from './support/workbench.ts';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

async function previewOf(texts, change = (_rows) => {}) {
  const { page } = await openStores((cwd) => {
    const store = claudeStore(1, texts, { cwd });
    change(store.rows);
    return [store];
  });
  const history = await showHistory(page);
  await history.dialog.getByRole('option').click();
  return { page, ...history };
}

const isInView = (locator) =>
  locator.evaluate((element) => {
    const [own, view] = [element, element.closest('.transcript-scroll')].map((one) =>
      one.getBoundingClientRect(),
    );
    return own.bottom > view.top && own.top < view.bottom;
  });

test('Markdown, code, reasoning, tool calls, diffs, plans and images each show as what they are', async () => {
  const todos = [
    { content: 'Find the cause', status: 'completed' },
    { content: 'Add a test', status: 'in_progress' },
  ];
  const { page, preview } = await previewOf(
    [
      [
        { type: 'text', text: 'Why is it *red*?' },
        { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } },
      ],
      [
        { type: 'thinking', thinking: 'Perhaps the theme.' },
        ...claudeCall('a', 'Bash', { command: 'npm test' }),
      ],
      claudeResult('a', '3 passed'),
      claudeCall('b', 'Edit', { file_path: 'theme.ts' }),
      claudeResult('b', 'ok'),
      [
        ...claudeCall('c', 'TodoWrite', { todos }),
        {
          type: 'text',
          text: 'It was **a typo** in `theme.ts`.\n\n```ts\nconst tone = "blue"; // fixed\n```\n\n| Name | Tone |\n|-|-|\n| link | blue |',
        },
      ],
    ],
    (rows) => {
      const hunk = {
        oldStart: 1,
        oldLines: 1,
        newStart: 1,
        newLines: 1,
        lines: ['-tone = "red"', '+tone = "blue"'],
      };
      rows[4].toolUseResult = { filePath: 'theme.ts', structuredPatch: [hunk] };
    },
  );
  await expectTexts(preview.locator('.markdown strong'), ['a typo']);
  await expectTexts(preview.locator('.hljs-keyword'), ['const']);
  await expectTexts(preview.getByRole('cell'), ['link', 'blue']);
  await expectTexts(preview.getByRole('list', { name: 'Plan' }).getByRole('listitem'), [
    'Find the cause',
    'Add a test',
  ]);
  expect(await preview.locator('[data-line=added]').innerText()).toContain('+tone = "blue"');
  expect(await preview.getByText('Why is it *red*?').count()).toBeGreaterThan(0);
  expect(await preview.getByAltText('Attached image').evaluate((image) => image.naturalWidth)).toBe(1);

  expect(await preview.getByText(/Perhaps the theme|3 passed/).count()).toBe(0);
  await preview.getByRole('button', { name: 'Reasoning' }).click();
  await preview.getByRole('button', { name: 'Bash npm test' }).click();
  await expectTexts(preview.getByText(/Perhaps the theme|3 passed/), ['Perhaps the theme.', '3 passed']);
  await checkScreen(page, 'transcript');
});

test('transcript text stays text: no script, no remote image, no link that runs', async () => {
  const hostile = [
    '<script>document.title = "ran"</script><img src=x onerror="document.title = \'ran\'">',
    '![chart](https://images.example/a.png) [run](javascript:document.title="ran") [docs](https://docs.example/)',
  ].join('\n\n');
  const { page, preview } = await previewOf([hostile, hostile]);
  const reply = preview.getByRole('article', { name: 'Claude Code' });
  await expect.poll(() => reply.innerText()).toContain('<script>document.title');
  expect(await preview.locator('img, script').count()).toBe(0);
  expect(await reply.getByRole('link').evaluateAll((links) => links.map((link) => link.href))).toEqual([
    'https://images.example/a.png',
    'https://docs.example/',
  ]);
  expect(await page.title()).toBe('Rethread');
});

test('subagents and forks are links, in both directions', async () => {
  const { page } = await openDemo();
  const { search, preview, dialog } = await showHistory(page);
  await search.fill('double charge');
  await dialog
    .getByRole('option')
    .filter({ hasNotText: /fork|subagent/ })
    .first()
    .click();
  const viewer = page.getByRole('dialog', { name: 'Session', exact: true });
  await preview.locator('.session-links > span', { hasText: /^Fork/ }).getByRole('button').click();
  await viewer.getByText('Forked from').waitFor();
  await checkScreen(page, 'viewer');
  await page.keyboard.press('Escape');
  await preview
    .locator('.session-links > span', { hasText: /^Subagent/ })
    .getByRole('button')
    .click();
  await viewer.getByText('Subagent of').waitFor();
});

test('a 50 MB session opens at its end with a few messages drawn, and find reaches all of it', async () => {
  const output = (n) => `line of build output ${n}\n`.repeat(400) + (n === 1234 ? 'a buried Needle' : '');
  const turns = Array.from({ length: 5000 }, (_, n) => [
    claudeCall(`c${n}`, 'Bash', { command: `make step-${n}` }),
    claudeResult(`c${n}`, output(n)),
  ]);
  const { page, preview } = await previewOf(['The first needle', ...turns.flat(), 'The very last reply']);
  await expect.poll(() => isInView(preview.getByText('The very last reply'))).toBe(true);
  await preview.getByRole('button', { name: /^5,000 tool calls/ }).click();
  await preview.getByText('make step-3', { exact: true }).waitFor();
  expect(await preview.getByRole('article').count()).toBeLessThan(100);

  await preview.getByRole('group', { name: 'Transcript' }).hover();
  await page.mouse.wheel(0, 100_000);
  await expect.poll(() => preview.getByText(/make step-[1-4]\d{3}$/).count()).toBeGreaterThan(5);
  await expect.poll(() => preview.getByText('The very last reply').count()).toBe(0);

  await page.keyboard.press('Control+F');
  await preview.getByRole('textbox', { name: 'Find in session' }).fill('needle');
  await preview.getByText('1 of 2').waitFor();
  await expect.poll(() => isInView(preview.getByRole('article', { name: 'You' }))).toBe(true);
  await page.keyboard.press('Enter');
  await preview.getByText('2 of 2').waitFor();
  const painted = () =>
    page.evaluate(`[...CSS.highlights.get('found')].map((range) => {
      const { top } = range.getBoundingClientRect();
      return [range.toString(), top > 0 && top < innerHeight];
    })`);
  await expect.poll(painted).toEqual([['Needle', true]]);
  await checkScreen(page, 'find');
  await page.keyboard.press('Escape');
  await preview.getByRole('search').waitFor({ state: 'detached' });
  await page.keyboard.press('End');
  await expect.poll(() => isInView(preview.getByText('The very last reply'))).toBe(true);
});

test('a search hit on an abandoned branch is shown there, labelled', async () => {
  const { search, preview } = await previewOf(
    ['Start', 'Ready.', 'Try the quokka way', 'It failed.', 'Try another', 'It worked.'],
    (rows) => {
      rows[4].parentUuid = rows[1].uuid;
    },
  );
  await preview.getByText('It worked.').waitFor();
  expect(await preview.getByText('quokka').count()).toBe(0);
  await search.fill('quokka');
  await expect
    .poll(() => preview.locator('[aria-current]').innerText())
    .toMatch(/abandoned branch[^]*quokka/);
});

test('a session that carries on from a plan and the one that made it are links to each other', async () => {
  const plan = '# Split the ledger\n\nOne table a year.';
  const { page } = await openStores((cwd) => [
    claudeStore(1, ['Think about the yearly ledger', claudeCall('p', 'ExitPlanMode', { plan })], { cwd }),
    claudeStore(2, [`Implement the following plan:\n\n${plan}`, 'Split.'], {
      cwd,
      start: '2026-03-03T10:00:00Z',
    }),
  ]);
  const { preview } = await showHistory(page);
  await preview.getByText('One table a year.').waitFor();
  await checkScreen(page, 'continuation');
  await preview
    .locator('.session-links > span', { hasText: /^Continues/ })
    .getByRole('button')
    .click();
  const viewer = page.getByRole('dialog', { name: 'Session', exact: true });
  const onward = viewer.locator('.session-links > span', { hasText: /^Continued in/ });
  expect(await onward.innerText()).toContain('Split the ledger');
});
