import * as vscode from 'vscode';
import { RethreadError } from '../../core/base/errors.ts';
import { agoOf, evidenceLabel, UNKNOWN_AUTHOR } from '../../core/session/labels.ts';
import type { Editor } from './editor.ts';
import { literal } from './history.ts';

/** For the selected lines, or the one with the cursor. Choosing a session shows it in the panel, at the edit. */
export async function whichSession({ client, panel }: Editor): Promise<void> {
  const { document, selection } = vscode.window.activeTextEditor ?? {};
  if (document?.uri.scheme !== 'file' || !selection) throw new RethreadError('usage', 'Open a file first.');
  const { start, end } = selection;
  // Whole lines end at the start of the next.
  const [from, to] = [
    start.line + 1,
    Math.max(start.line + 1, end.character === 0 ? end.line : end.line + 1),
  ];
  const text = document.isDirty ? document.getText() : undefined;
  const { sessions, complete } = await client.call('history.blame', {
    file: document.uri.fsPath,
    from,
    to,
    text,
  });
  if (sessions.length === 0)
    return void vscode.window.showInformationMessage(
      complete ? UNKNOWN_AUTHOR : 'Unknown so far. Edits are still being indexed, so try again in a moment.',
    );
  const items = sessions.map((session) => ({
    session,
    label: literal(session.title),
    description: literal([session.agent, agoOf(session.time), evidenceLabel(session)].join(' · ')),
    detail: literal(session.promptLine),
  }));
  const title = `Which session wrote ${from === to ? `line ${from}` : `lines ${from}–${to}`}?`;
  const chosen = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: 'Enter opens it at the edit',
  });
  if (!chosen) return;
  const { ref, messageId, messageBranch } = chosen.session;
  await panel.reveal({ type: 'read', ref, messageId, isOnOtherBranch: messageBranch !== null });
}
