import { profileNamed } from '../../../core/agents/profiles.ts';
import { RethreadError } from '../../../core/base/errors.ts';
import { shellQuote } from '../../../core/base/programs.ts';
import { worktreeOf } from '../../../core/project/worktree.ts';
import { type ChatView, isBusy } from '../../../live/chat/model.ts';
import { plainLine } from '../../terminal/text.ts';
import { TerminalChat } from '../../tui/chat/terminal-chat.ts';
import { withHistory } from '../open-history.ts';
import { tell } from '../output.ts';
import { connect } from './server.ts';

function sayHowToGoOn({ ref, state }: ChatView): void {
  if (!ref) return;
  const command = plainLine(shellQuote(['rethread', 'chat', ref]));
  tell(`${isBusy(state) ? 'The run goes on. ' : ''}Carry on with "${command}", or in "rethread ui".`);
}

export async function chat(
  typed: string | undefined,
  { agent, readOnly }: { agent?: string; readOnly?: boolean },
): Promise<void> {
  const { stdin, stdout, env } = process;
  if (!stdin.isTTY || !stdout.isTTY || env.TERM === 'dumb')
    throw new RethreadError('usage', 'The chat needs a terminal. "rethread ui" opens it in the browser.');
  const cwd = process.cwd();
  const worktree = worktreeOf(cwd);
  await withHistory({ refresh: typed !== undefined }, async (history) => {
    const ref = typed === undefined ? undefined : history.session(typed).ref;
    const profile = agent === undefined ? undefined : profileNamed(history, agent).name;
    const client = await connect();
    try {
      const placed = await client.call('tab.open', { worktree, kind: 'chat', ref, state: { cwd } });
      if (profile) await client.call('chat.chooseAgent', { id: placed.tab.id, profile });
      if (readOnly)
        await client
          .call('chat.chooseKind', { id: placed.tab.id, kind: 'chat' })
          .catch(async (error: unknown) => {
            if (!ref) await client.call('tab.close', { id: placed.tab.id });
            throw error;
          });
      const app = await TerminalChat.open({ client, history, cwd, worktree }, placed);
      await app.run();
      sayHowToGoOn(app.chat.view);
    } finally {
      client.close();
    }
  });
}
