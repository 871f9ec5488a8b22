import { FileText, FolderSearch, Paperclip, Upload, X } from 'lucide-react';
import { useRef } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import { folderName } from '../../../core/session/labels.ts';
import { quickPick } from '../commands/quick-pick.tsx';
import { askText } from '../components/ask.tsx';
import { Button, IconButton } from '../components/button.tsx';
import { Menu } from '../components/menu.tsx';
import { Badge, Banner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import type { ChatProps } from './use-chat.ts';

const base64Of = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,?/, ''));
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });

/** A file that is refused does not hold up the others. The error names each. */
export async function upload(id: string, files: FileList): Promise<void> {
  const refusals: string[] = [];
  for (const file of Array.from(files))
    await base64Of(file)
      .then((data) => api.call('chat.upload', { id, name: file.name, data }))
      .catch((error: unknown) => refusals.push(messageOf(error)));
  if (refusals.length > 0) throw new Error(refusals.join('\n'));
}

/** A folder whose files cannot be listed still has files to name. */
async function attachFromFolder(id: string): Promise<void> {
  const files = await api.call('chat.files', { id }).catch(() => []);
  const choices = files.map((file) => ({ value: file, label: file }));
  const attach = (path: string) => api.call('chat.attach', { id, path });
  if (choices.length === 0) {
    await askText({ title: 'Attach a file', label: 'Path', action: 'Attach', submit: attach });
    return;
  }
  const path = await quickPick({ title: 'Attach a file', placeholder: 'Find a file', choices });
  if (path) await attach(path);
}

export function AttachMenu({ id }: Pick<ChatProps, 'id'>) {
  const input = useRef<HTMLInputElement>(null);
  const entries = [
    { label: 'A file of this folder…', icon: FolderSearch, run: () => attachFromFolder(id) },
    { label: 'Upload a file or image…', icon: Upload, run: () => input.current?.click() },
  ];
  return (
    <>
      <Menu align="start" entries={entries} trigger={<IconButton icon={Paperclip} label="Attach" />} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) =>
          attempt(() => target.files && upload(id, target.files).finally(() => (target.value = '')))
        }
      />
    </>
  );
}

export function AttachmentList({ id, view: { attachments } }: ChatProps) {
  if (attachments.length === 0) return null;
  return (
    <ul className="attachments" aria-label="Attached files">
      {attachments.map(({ id: attachment, name, isMasked }) => (
        <li key={attachment} className="row">
          <FileText aria-hidden />
          <span className="truncate">{name}</span>
          {isMasked && <Badge tone="warning">secrets masked</Badge>}
          <IconButton
            icon={X}
            label={`Remove ${name}`}
            onClick={() => attempt(() => api.call('chat.detach', { id, attachment }))}
          />
        </li>
      ))}
    </ul>
  );
}

export function ChangedFiles({ id, view: { changedFiles } }: ChatProps) {
  if (changedFiles.length === 0) return null;
  const changed = changedFiles.filter(({ change }) => change === 'changed');
  const attach = async () => {
    for (const { path } of changed) await api.call('chat.attach', { id, path });
  };
  const names = changedFiles.map(
    ({ path, change }) => folderName(path) + (change === 'deleted' ? ' (deleted)' : ''),
  );
  return (
    <Banner
      tone="warning"
      actions={changed.length > 0 && <Button onClick={() => attempt(attach)}>Attach afresh</Button>}
    >
      Changed since it was attached: {names.join(', ')}
    </Banner>
  );
}
