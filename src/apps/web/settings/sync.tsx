import { KeyRound, Pencil, RefreshCw, Unplug } from 'lucide-react';
import { useState } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import type { SyncStatus } from '../../../core/transfer/sync/manage.ts';
import { deviceState, KEY_WARNING, RETIRING, WHAT_LEAVES } from '../../../core/transfer/sync/wording.ts';
import { ask, askText, confirm } from '../components/ask.tsx';
import { Button, IconButton } from '../components/button.tsx';
import { CopyButton } from '../components/copy-button.tsx';
import { Dialog, DialogActions } from '../components/dialog.tsx';
import { Badge, Banner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';
import { Section, Setting } from './fields.tsx';

async function showKey(): Promise<void> {
  const key = await api.call('sync.key');
  await ask((answer) => (
    <Dialog title="Your sync key" onClose={() => answer()}>
      <div className="dialog-body stack">
        <p>Give it to your next machine, and keep a copy, as in a password manager. {KEY_WARNING}</p>
        <div className="row">
          <code className="sync-key grow">{key}</code>
          <CopyButton text={key} label="Copy the key" />
        </div>
      </div>
      <DialogActions>
        <Button tone="primary" onClick={() => answer()}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  ));
}

function SetUp() {
  const [work, setWork] = useState<{ isBusy?: boolean; failure?: string }>({});
  async function setUp(form: FormData): Promise<void> {
    const text = (name: string) => (form.get(name) as string).trim();
    setWork({ isBusy: true });
    const outcome = await api.call('sync.setUp', { place: text('place'), key: text('key') || undefined });
    if (outcome.needsKey)
      return setWork({ failure: `${outcome.place} is in use. Paste the key from one of its machines.` });
    attempt(() => api.call('sync.run'));
    if (outcome.isNewKey) attempt(showKey);
  }
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        setUp(new FormData(event.currentTarget)).catch((error: unknown) =>
          setWork({ failure: messageOf(error) }),
        );
      }}
    >
      <p>One history on all your machines, through storage that you already have. {WHAT_LEAVES}</p>
      <div>
        <Setting
          label="Place"
          help="A folder such as ~/Dropbox/rethread, s3://bucket/prefix or ssh://box/~/rethread. AWS keys in the environment are saved with it."
        >
          {(control) => <input {...control} name="place" className="input" required spellCheck={false} />}
        </Setting>
        <Setting
          label="Key"
          help={`From another machine. Empty on the first, which makes one. ${KEY_WARNING}`}
        >
          {(control) => (
            <input {...control} name="key" className="input" type="password" autoComplete="off" />
          )}
        </Setting>
      </div>
      {work.failure && <Banner tone="danger">{work.failure}</Banner>}
      <div className="row">
        <Button tone="primary" type="submit" disabled={work.isBusy}>
          {work.isBusy ? 'Checking…' : 'Turn on sync'}
        </Button>
      </div>
    </form>
  );
}

function Machine({
  device,
  status,
}: {
  readonly device: SyncStatus['devices'][number];
  readonly status: SyncStatus;
}) {
  const { id: machine, name, isThis, isRetired } = device;
  const { seen, waiting } = deviceState(device, status);
  const rename = () =>
    askText({
      title: `Rename ${name}`,
      label: 'Name',
      initial: name,
      action: 'Rename',
      submit: (text) => api.call('sync.rename', { machine, name: text.trim() }),
    });
  async function retire(): Promise<void> {
    if (
      await confirm({ title: `Retire ${name}?`, body: <p>{RETIRING}</p>, action: 'Retire', tone: 'danger' })
    )
      await api.call('sync.retire', { machine });
  }
  return (
    <li className="setting setting-line">
      <div className="grow">
        {name} {isThis && <Badge>this machine</Badge>}
        <p className="muted">
          {seen}; {waiting}
        </p>
      </div>
      {!isThis && !isRetired && (
        <IconButton icon={Unplug} label={`Retire ${name}`} onClick={() => attempt(retire)} />
      )}
      <IconButton icon={Pencil} label={`Rename ${name}`} onClick={() => attempt(rename)} />
    </li>
  );
}

async function turnOff(): Promise<void> {
  const body = <p>This machine forgets the place and the key. Every session stays, here and in the store.</p>;
  if (await confirm({ title: 'Turn off sync?', body, action: 'Turn off', tone: 'danger' }))
    await api.call('sync.turnOff');
}

const SHOWN_PROBLEMS = 3;

export function Sync() {
  const { value: status, error } = useStream('sync.watch', undefined);
  if (error) return <Banner tone="danger">{error}</Banner>;
  if (!status) return null;
  if (!status.isOn) return <SetUp />;
  const { place, progress, problems, devices } = status;
  return (
    <>
      <p>
        Syncing with <code className="sync-key">{place}</code>
      </p>
      {problems.slice(0, SHOWN_PROBLEMS).map((problem) => (
        <Banner key={problem} tone="warning">
          <span className="sync-key">{problem}</span>
        </Banner>
      ))}
      <Section title="Machines">
        <ul>
          {devices.map((device) => (
            <Machine key={device.id} device={device} status={status} />
          ))}
        </ul>
      </Section>
      <div className="row sync-actions">
        <Button
          icon={RefreshCw}
          disabled={progress !== null}
          onClick={() => attempt(() => api.call('sync.run'))}
        >
          Sync now
        </Button>
        <Button icon={KeyRound} onClick={() => attempt(showKey)}>
          Show the key
        </Button>
        <Button tone="quiet" onClick={() => attempt(turnOff)}>
          Turn off
        </Button>
      </div>
      <p className="muted" role="status">
        {progress}
      </p>
    </>
  );
}
