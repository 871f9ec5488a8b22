import { expect, test } from 'vitest';
import { claudeCall, claudeResult, claudeStore } from '../support/stores/claude.ts';
import { openChatPage } from './support/chat.ts';
import { openStores, showHistory } from './support/history.ts';
import { checkScreen, expectTexts } from './support/workbench.ts';

const filler = (count) => Array.from({ length: count }, (_, n) => [`Question ${n}`, `Answer ${n}`]).flat();
const ran = (id, output) => [claudeCall(id, 'Bash', { command: `make ${id}` }), claudeResult(id, output)];
const openWith = (texts, change = (_rows) => {}) =>
  openStores((cwd) => {
    const store = claudeStore(1, texts, { cwd });
    change(store.rows);
    return [store];
  });

/** The match that was gone to, with the rest of its line, if it is in sight. */
const currentMatch = (page) =>
  page.evaluate(`(() => {
    const [range] = CSS.highlights.get('found-current') ?? [];
    const view = range?.startContainer.parentElement?.closest('.transcript-scroll')?.getBoundingClientRect();
    const own = range?.getBoundingClientRect();
    if (!view || own.top < view.top || own.bottom > view.bottom) return null;
    return '[' + range + ']' + range.endContainer.nodeValue.slice(range.endOffset).split('\\n')[0];
  })()`);

async function find(page, text) {
  await page.keyboard.press('Control+F');
  await page.getByRole('textbox', { name: 'Find in session' }).fill(text);
}

test('Find steps through every match, also across bold text, colours and highlighted code', async () => {
  const output = `red fox one\n${'filler\n'.repeat(6000)}\x1b[31mred\x1b[0m fox two\nred fox three`;
  const reply = 'A **red** fox four.\n\n```js\nlet red = 1; // red fox five\nconst fox = 2;\n```';
  const { page } = await openWith(['Look', ...ran('a', output), reply, ...filler(20)]);
  const { preview } = await showHistory(page);
  await preview.getByText('Answer 19').waitFor();
  await find(page, 'red fox');
  for (const [at, rest] of ['one', 'two', 'three', 'four.', 'five'].entries()) {
    await preview.getByText(`${at + 1} of 5`).waitFor();
    await expect.poll(() => currentMatch(page)).toBe(`[red fox] ${rest}`);
    await page.keyboard.press('Enter');
  }
  await find(page, 'const fox');
  await preview.locator('.hljs-keyword').first().waitFor();
  await expect.poll(() => currentMatch(page)).toBe('[const fox] = ');
});

test('a match deep in a tall message is drawn once, without a flicker', async () => {
  const padding = 'Nothing here.\n\n'.repeat(80);
  const numbers = [1, 2, 3, 4, 5, 6, 7, 8];
  const { page } = await openWith(
    numbers.flatMap((n) => ['Why?', `${padding}needle ${n}\n\n${padding}`, ...filler(45)]),
  );
  const { preview } = await showHistory(page);
  await preview.getByText('Answer 44').waitFor();
  await page.evaluate(`{
    const seen = new Set();
    window.drawn = [];
    new MutationObserver(() => {
      for (const p of document.querySelectorAll('.transcript-scroll p'))
        if (p.textContent.startsWith('needle') && !seen.has(p) && seen.add(p)) drawn.push(p.textContent);
    }).observe(document.body, { childList: true, subtree: true });
  }`);
  await find(page, 'needle');
  for (const n of numbers) {
    if (n > 1) await page.keyboard.press('Enter');
    await expect.poll(() => currentMatch(page)).toBe(`[needle] ${n}`);
  }
  expect(await page.evaluate('drawn')).toEqual(numbers.map((n) => `needle ${n}`));
});

test('closing Find leaves the match unfolded, where it is', async () => {
  const calls = [1, 2, 3, 4, 5, 6].flatMap((n) => ran(`c${n}`, n === 4 ? 'a buried needle' : 'fine'));
  const { page } = await openWith([...filler(20), 'Build', ...calls, 'Built.', ...filler(20)]);
  const { preview } = await showHistory(page);
  await preview.getByText('Answer 19').waitFor();
  await find(page, 'needle');
  const match = preview.getByText('a buried needle');
  await expect.poll(() => currentMatch(page)).toBe('[needle]');
  const { y } = await match.boundingBox();
  await page.keyboard.press('Escape');
  await expect.poll(() => currentMatch(page)).toBe(null);
  expect((await match.boundingBox()).y).toBeCloseTo(y, -1);
});

test('Find reaches what a chat has just said', async () => {
  const { page, say, pane } = await openChatPage();
  await say('a quokka, and another quokka', 'I am scripted');
  await find(page, 'another quokka');
  await pane.getByText(/^1 of \d$/).waitFor();
  await expect.poll(() => currentMatch(page)).toBe('[another quokka]');
});

test('a hit for several words is shown where they stand together, in the preview and in its tab', async () => {
  const padding = 'Nothing here.\n\n'.repeat(80);
  const reply = `The ledger is old.\n\n${padding}The **ledger** rounding was wrong.\n\n${padding}`;
  const { page } = await openWith([...filler(30), 'Why?', reply, ...filler(30)]);
  const { search } = await showHistory(page);
  await search.fill('ledger rounding');
  const paragraph = () =>
    page.evaluate(
      `[...CSS.highlights.get('found-current')][0].startContainer.parentElement.closest('p').innerText`,
    );
  await expect.poll(() => currentMatch(page)).toBe('[ledger]');
  expect(await paragraph()).toBe('The ledger rounding was wrong.');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await expect.poll(() => currentMatch(page)).toBe('[ledger]');
  expect(await paragraph()).toBe('The ledger rounding was wrong.');

  // The tab is open by now, and the start screen has hits too.
  await page.keyboard.press('Alt+H');
  await page.getByRole('searchbox').fill('old');
  await page.getByRole('region', { name: 'Matches' }).getByRole('listitem').getByRole('button').click();
  await expect.poll(() => currentMatch(page)).toBe('[old].');
});

test('a hit that the tab cannot show, on an abandoned branch, is shown over it', async () => {
  const { page } = await openWith(
    ['Start', 'Ready.', 'Try the quokka way', 'No.', 'Try another', 'Yes.'],
    (rows) => {
      rows[4].parentUuid = rows[1].uuid;
    },
  );
  await page.getByRole('button', { name: /^Start/ }).waitFor();
  await (await showHistory(page)).search.fill('quokka');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog', { name: 'Session', exact: true }).waitFor();
  await expect.poll(() => currentMatch(page)).toBe('[quokka] way');
});

test('a long run of tool calls is one line, whether it is many messages or one', async () => {
  const many = [1, 2, 3, 4, 5].flatMap((n) => ran(`c${n}`, 'fine'));
  const inOne = [1, 2, 3, 4, 5, 6].flatMap((n) => claudeCall(`r${n}`, 'Read', { file_path: `f${n}.ts` }));
  const { page } = await openWith(
    [
      'Build',
      ...many,
      'Built.',
      'Again',
      ...ran('d', 'fine'),
      [{ type: 'text', text: 'Reading.' }, ...inOne],
    ],
    (rows) => (rows[2].message.content[0].is_error = true),
  );
  await page.getByRole('button', { name: /^Build/ }).click();
  const lines = page.locator('.fold-name');
  await expectTexts(lines, ['5 tool calls', 'Bash', '6 tool calls']);
  await page.getByRole('button', { name: '5 tool calls Bash 1 failed' }).click();
  await page.getByRole('button', { name: '6 tool calls Read' }).click();
  await expectTexts(lines, [
    '5 tool calls',
    ...Array(6).fill('Bash'),
    '6 tool calls',
    ...Array(6).fill('Read'),
  ]);
  await page.getByRole('button', { name: /^5 tool calls/ }).click();
  await expect.poll(() => lines.count()).toBe(9);
});

test('colour codes are shown as colours that can be read in both themes', async () => {
  const swatches = [30, 32, 33, 34, 35, 36, 37, 90, 93, 97, 41, 42, 47, '38;5;226', '38;2;0;0;40'];
  const output = `\x1b[1;31mFAIL\x1b(B\x1b[m cart\x1b[2K\n${swatches.map((code) => `\x1b[${code}mword\x1b[0m`).join(' ')}`;
  const { page } = await openWith(['Test', ...ran('a', output), 'It \x1b[31mfailed\x1b[0m.']);
  const { preview } = await showHistory(page);
  await preview.getByRole('button', { name: 'Bash make a' }).click();
  await preview.getByText('It failed.').waitFor();
  expect(await preview.locator('pre').last().textContent()).toBe(
    `FAIL cart\n${swatches.map(() => 'word').join(' ')}`,
  );
  const colourOf = (text) =>
    preview.getByText(text, { exact: true }).evaluate((span) => getComputedStyle(span).color);
  expect(await colourOf('FAIL')).not.toBe(await colourOf('cart'));
  await checkScreen(page, 'colours');
});

test('a hit in a summary or in a command’s output is not called reasoning', async () => {
  const { page } = await openWith([
    'This session is being continued from a previous conversation. It was about a wombat.',
    [{ type: 'thinking', thinking: 'Perhaps a numbat.' }],
    '<local-command-stdout>Set the model to dingo</local-command-stdout>',
    'Fine.',
    'Go on',
  ]);
  const { search, dialog } = await showHistory(page);
  for (const [query, label] of [
    ['wombat', 'summary:'],
    ['numbat', 'reasoning:'],
    ['in:tools dingo', 'notice:'],
  ]) {
    await search.fill(query);
    await expect
      .poll(async () => (await dialog.locator('.snippet i').allInnerTexts()).join().trim())
      .toBe(label);
  }
});
