import { chatHome } from '../../support/chat.ts';
import { openWorkbench } from './workbench.ts';

/** The tab that is shown. */
const paneOf = (page) => page.locator('.pane:not([inert])');

/** The workbench in a `chatHome`, with a new chat. */
export async function openChatPage(settings = {}, files = {}) {
  const { home, cwd } = chatHome(settings, files);
  const workbench = await openWorkbench({ home, cwd });
  const { page, server, visit } = workbench;
  const pane = paneOf(page);
  const message = pane.getByLabel('Message', { exact: true });
  const button = (name) => pane.getByRole('button', { name, exact: true });
  const sees = (text) => pane.getByText(text).first().waitFor();
  async function newTab() {
    await page.getByRole('button', { name: 'New', exact: true }).click();
    await sees('New session with');
  }
  async function send(text) {
    await message.fill(text);
    await message.press('Enter');
  }
  await newTab();
  return {
    ...workbench,
    cwd,
    pane,
    message,
    button,
    sees,
    newTab,
    send,
    choose: (name, value) => pane.getByRole('combobox', { name, exact: true }).selectOption(value),
    /** Sends, and waits for this reply and the end of the run. */
    say: async (text, reply) => {
      await send(text);
      await sees(reply);
      await button('Send').waitFor();
    },
    restart: async (end = server.stop) => {
      await end();
      await visit(page);
    },
  };
}
