import * as vscode from 'vscode';
import { messageOf, RethreadError } from '../../core/base/errors.ts';
import type { Output } from '../client/client.ts';
import type { Editor } from './editor.ts';

/** A file to read when the message is sent, or text that is on no disk. */
type Content = { readonly path: string } | { readonly name: string; readonly text: string };

/** The chat that the panel shows, or a new one. */
async function shownChat({ client, worktree }: Editor): Promise<string> {
  const { tabs, activeTab } = await new Promise<Output<'workspace.watch'>>((resolve, reject) => {
    const end = client.subscribe(
      'workspace.watch',
      { worktree },
      (workspace) => {
        end();
        resolve(workspace);
      },
      reject,
    );
  });
  const tab = tabs.find(({ id, kind }) => id === activeTab && kind === 'chat');
  return (tab ?? (await client.call('tab.open', { worktree, kind: 'chat' })).tab).id;
}

/** One that cannot be attached does not hold up the others. */
async function attach(editor: Editor, contents: readonly Content[]): Promise<void> {
  const { client, panel, worktree } = editor;
  const id = await shownChat(editor);
  const problems: string[] = [];
  for (const content of contents) {
    const attaching =
      'path' in content
        ? client.call('chat.attach', { id, path: content.path })
        : client.call('chat.upload', {
            id,
            name: content.name,
            data: Buffer.from(content.text).toString('base64'),
          });
    await attaching.catch((error: unknown) => problems.push(messageOf(error)));
  }
  await panel.reveal({ type: 'show', worktree });
  if (problems.length > 0) throw new RethreadError('refused', `Not attached: ${problems.join(' ')}`);
}

export function attachSelection(editor: Editor): Promise<void> {
  const { document, selections = [] } = vscode.window.activeTextEditor ?? {};
  const chosen = selections.filter(({ isEmpty }) => !isEmpty);
  if (!document || chosen.length === 0) throw new RethreadError('usage', 'Select some text first.');
  const contents = chosen.map((selection) => {
    const { start, end } = selection;
    // Whole lines end at the start of the next.
    const lines = new Set([start.line + 1, end.character === 0 ? end.line : end.line + 1]);
    const name = `${vscode.workspace.asRelativePath(document.uri)}:${[...lines].join('-')}`;
    return { name, text: document.getText(selection) };
  });
  return attach(editor, contents);
}

export async function attachOpenFiles(editor: Editor): Promise<void> {
  const contents = new Map<string, Content>();
  for (const { input, isDirty } of vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs)) {
    if (!(input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom)) continue;
    const { uri } = input;
    if (isDirty && input instanceof vscode.TabInputText) {
      const text = (await vscode.workspace.openTextDocument(uri)).getText();
      contents.set(uri.toString(), { name: `${vscode.workspace.asRelativePath(uri)} (unsaved)`, text });
    } else if (uri.scheme === 'file') contents.set(uri.toString(), { path: uri.fsPath });
  }
  if (contents.size === 0) throw new RethreadError('usage', 'No file is open.');
  await attach(editor, [...contents.values()]);
}
