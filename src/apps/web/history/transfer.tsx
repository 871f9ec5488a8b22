import { useState } from 'react';
import { maskingReport } from '../../../core/session/secrets/tally.ts';
import { importSummary } from '../../../core/transfer/import/summary.ts';
import type { Input } from '../../client/client.ts';
import { ask } from '../components/ask.tsx';
import { Button } from '../components/button.tsx';
import { Dialog, DialogActions } from '../components/dialog.tsx';
import { toast } from '../components/toast.tsx';
import { api } from '../server/connection.ts';

/** An upload is held in memory. The command line reads a file of any size in steps. */
const MAX_IMPORT_BYTES = 100e6;

const KINDS = [
  {
    format: 'md',
    full: false,
    label: 'Markdown',
    help: 'To read, or paste elsewhere. What looks like a secret is masked.',
  },
  {
    format: 'html',
    full: false,
    label: 'Web page',
    help: 'One file to share. What looks like a secret is masked.',
  },
  {
    format: 'json',
    full: false,
    label: 'JSON',
    help: 'Rethread can import it. What looks like a secret is masked.',
  },
  {
    format: 'json',
    full: true,
    label: 'Full copy',
    help: 'With the agent’s own files, so it can be resumed. Nothing is masked.',
  },
] as const;

type Kind = (typeof KINDS)[number];

type Request = Omit<Input<'session.export'>, 'ref'>;
type Scope = Omit<Request, 'format' | 'full'>;

const CONTENTS = [
  ['tools', 'Tool calls'],
  ['reasoning', 'Reasoning'],
  ['subagents', 'Subagents'],
] as const;
const ENDS = [
  ['from', 'From message', 'first'],
  ['to', 'To message', 'last'],
] as const;

function ScopeFields({
  scope,
  onChange,
}: {
  readonly scope: Scope;
  readonly onChange: (change: Scope) => void;
}) {
  return (
    <div className="dialog-body stack">
      <div className="row" role="group" aria-label="Include">
        {CONTENTS.map(([name, label]) => (
          <label key={name} className="choice grow">
            <input
              type="checkbox"
              checked={scope[name]}
              onChange={({ target }) => onChange({ [name]: target.checked })}
            />
            {label}
          </label>
        ))}
      </div>
      <div className="row">
        {ENDS.map(([name, label, fallback]) => (
          <label key={name} className="stack grow">
            {label}
            <input
              className="input"
              type="number"
              min={1}
              placeholder={fallback}
              value={scope[name] ?? ''}
              onChange={({ target }) => onChange({ [name]: target.value || undefined })}
            />
          </label>
        ))}
      </div>
    </div>
  );
}

function ExportDialog({ answer }: { readonly answer: (request?: Request) => void }) {
  const [chosen, setChosen] = useState<Kind>(KINDS[0]);
  const [changes, setChanges] = useState<Scope>({});
  const { format, full } = chosen;
  const scope = { tools: true, reasoning: true, subagents: format === 'json', ...changes };
  return (
    <Dialog title="Export session" onClose={() => answer()}>
      <div className="dialog-body stack" role="radiogroup" aria-label="Format">
        {KINDS.map((kind) => (
          <label key={kind.label} className="choice">
            <input type="radio" name="format" checked={kind === chosen} onChange={() => setChosen(kind)} />
            {kind.label}
            <small>{kind.help}</small>
          </label>
        ))}
      </div>
      {!full && <ScopeFields scope={scope} onChange={(change) => setChanges({ ...changes, ...change })} />}
      <DialogActions>
        <Button onClick={() => answer()}>Cancel</Button>
        <Button tone="primary" data-autofocus onClick={() => answer({ format, full, ...(!full && scope) })}>
          Export
        </Button>
      </DialogActions>
    </Dialog>
  );
}

const exported = (request: Input<'session.export'>) =>
  new Promise<{ file: Blob; name: string; maskedValues: number }>((resolve, reject) => {
    const pieces: string[] = [];
    api.subscribe(
      'session.export',
      request,
      (piece) => {
        if (typeof piece === 'string') pieces.push(piece);
        else resolve({ ...piece, file: new Blob(pieces, { type: 'application/octet-stream' }) });
      },
      (error) => error && reject(error),
    );
  });

export async function exportSession(ref: string): Promise<void> {
  const kind = await ask<Request>((answer) => <ExportDialog answer={answer} />);
  if (!kind) return;
  const { file, name, maskedValues } = await exported({ ...kind, ref });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
  if (!kind.full) toast(maskingReport(maskedValues));
}

export async function importSession(): Promise<void> {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    accept: '.json,application/json',
  });
  await new Promise((resolve) => {
    input.onchange = input.oncancel = resolve;
    input.click();
  });
  const file = input.files?.[0];
  if (!file) return;
  if (file.size > MAX_IMPORT_BYTES)
    throw new Error(`${file.name} is over 100 MB. Use "rethread import" for it.`);
  const result = await api.call('session.import', { name: file.name, content: await file.text() });
  toast([importSummary(result), ...result.sessions.flatMap(({ note }) => note ?? []).slice(0, 3)].join('\n'));
}
