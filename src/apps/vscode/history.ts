import * as vscode from 'vscode';
import { RethreadError } from '../../core/base/errors.ts';
import { filterText } from '../../core/search/query/parse.ts';
import { ageOf, matchLabel, placeOf, tagsOf } from '../../core/session/labels.ts';
import type { Session } from '../../core/session/model.ts';
import type { HighlightedRow } from '../../live/watch/listing.ts';
import type { Client } from '../client/client.ts';
import type { Editor } from './editor.ts';
import { openFolder, rethreadProgram } from './server.ts';

const ROWS = 50;

/** A quick pick draws `$(name)` as an icon. */
export const literal = (text: string): string => text.replace(/\$\([\w~-]+\)/g, '\\$&');

const itemOf = ({ session, title }: HighlightedRow) => ({
  session,
  label: literal(session.favorite ? `★ ${title}` : title),
  description: literal(
    [session.agent, placeOf(session), ageOf(session.updatedAt), ...tagsOf(session)]
      .filter(Boolean)
      .join(' · '),
  ),
  detail:
    'snippet' in session
      ? literal([matchLabel(session), session.snippet].filter(Boolean).join(': '))
      : undefined,
  alwaysShow: true,
});

/** Rethread searches and ranks as the user types. `filter` stands before what is typed. */
function pickSession(client: Client, title: string, filter: string): Promise<Session | undefined> {
  const pick = vscode.window.createQuickPick<ReturnType<typeof itemOf>>();
  // The editor has `sortByLabel`, though its typings do not.
  Object.assign(pick, { title, placeholder: 'Words, "a phrase", agent:codex, after:7d', sortByLabel: false });
  let end: (() => void) | undefined;
  let isAccepted = false;
  return new Promise<Session | undefined>((resolve, reject) => {
    /** An Enter that was typed ahead is for the results of what was typed before it. */
    function accept(): void {
      isAccepted = pick.busy;
      const item = pick.busy ? undefined : (pick.activeItems[0] ?? pick.items[0]);
      if (item) resolve(item.session);
    }
    function search(): void {
      end?.();
      pick.busy = true;
      end = client.subscribe(
        'history.watch',
        { query: filter + pick.value, shelf: 'together', limit: ROWS },
        ({ rows, note }) => {
          const active = pick.busy ? undefined : pick.activeItems[0]?.session.ref;
          pick.items = rows.map(itemOf);
          if (active) pick.activeItems = pick.items.filter(({ session }) => session.ref === active);
          pick.title = [title, note ?? (rows.length === 0 && 'No sessions')].filter(Boolean).join(' – ');
          pick.busy = false;
          if (isAccepted && rows[0]) resolve(rows[0].session);
          isAccepted = false;
        },
        reject,
      );
    }
    pick.onDidChangeValue(search);
    pick.onDidAccept(accept);
    pick.onDidHide(() => resolve(undefined));
    search();
    pick.show();
  }).finally(() => {
    end?.();
    pick.dispose();
  });
}

async function inTerminal({ client }: Editor, { ref, title }: Session): Promise<void> {
  // The terminal closes with the command, and would take its last words along.
  const { obstacle } = await client.call('continuity.plan', { action: 'resume', ref });
  if (obstacle?.choices.length === 0) throw new RethreadError('refused', obstacle.question);
  // No shell comes between, so a ref needs no quoting. It is not run again when the editor restarts.
  const program = { shellPath: rethreadProgram(), shellArgs: ['resume', ref], isTransient: true };
  vscode.window.createTerminal({ ...program, name: literal(title), cwd: openFolder() }).show();
}

async function asChat({ client, panel, worktree }: Editor, { ref }: Session): Promise<void> {
  const opened = await client.call('tab.open', { worktree, kind: 'chat', ref });
  await panel.reveal({ type: 'show', worktree: opened.worktree });
}

async function carryOn(editor: Editor, title: string, filter = ''): Promise<void> {
  const session = await pickSession(editor.client, title, filter);
  if (!session) return;
  const ways = [
    { label: '$(terminal) Resume in the terminal', run: inTerminal },
    { label: '$(comment-discussion) Open as a chat', run: asChat },
  ];
  await (await vscode.window.showQuickPick(ways, { title: session.title }))?.run(editor, session);
}

export const searchHistory = (editor: Editor): Promise<void> => carryOn(editor, 'Search History');

/** A context menu gives the file. Otherwise it is the one being edited. */
export function sessionsForFile(editor: Editor, given: unknown): Promise<void> {
  const uri = given instanceof vscode.Uri ? given : vscode.window.activeTextEditor?.document.uri;
  if (uri?.scheme !== 'file') throw new RethreadError('usage', 'Open a file first.');
  return carryOn(
    editor,
    `Sessions that touched ${vscode.workspace.asRelativePath(uri)}`,
    `${filterText('file', uri.fsPath)} `,
  );
}
