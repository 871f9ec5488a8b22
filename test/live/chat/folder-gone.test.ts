import path from 'node:path';
import { expect, test } from 'vitest';
import { chatHome, followChat, openChat } from '../../support/chat.ts';
import { git, makeRepository, WITH_GIT } from '../../support/repository.ts';
import { serverIn } from '../../support/server.ts';

test.each([
  ['Work in', 'project'],
  ['Make the worktree again', 'fix'],
])(
  'a chat that only Rethread has a record of goes on after its worktree is removed: %s',
  async (offer, folder) => {
    const { home, cwd } = chatHome();
    const worktree = path.join(home, 'fix');
    git(makeRepository(cwd), 'worktree', 'add', '-b', 'fix', worktree);
    const server = serverIn(home, { cwd, env: WITH_GIT });
    const first = await openChat(await server.connect(), worktree, { profile: 'scripted' });
    await first.say('one');
    await server.stop();
    git(cwd, 'worktree', 'remove', '--force', worktree);

    const chat = await followChat(await server.connect(), first.id);
    expect(await chat.call('send', { text: 'two' })).toBe(false);
    await chat.until({ consent: { offers: expect.arrayContaining([expect.stringContaining(offer)]) } });
    const index = chat.view.consent.offers.findIndex((label) => label.startsWith(offer));
    expect(await chat.call('takeOffer', { index })).toBe(true);
    expect(await chat.say('two')).toContain('You said “two”');
    expect(chat.view.cwd).toBe(path.join(home, folder));
    expect(await chat.said()).toContain('one');
  },
);
