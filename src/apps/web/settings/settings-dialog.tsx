import './settings.css';
import { useState } from 'react';
import type { PreferenceValues } from '../../../live/workspace/preferences.ts';
import { ask, confirm } from '../components/ask.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Segments } from '../components/segments.tsx';
import { api } from '../server/connection.ts';
import { shortPath, useWorkbench } from '../shell/workbench.ts';
import { Agents } from './agents.tsx';
import { changeSetting, Section, Setting, TextSetting } from './fields.tsx';
import { Hotkeys, SettingsProblems } from './hotkeys.tsx';
import { ExcludeSetting, setAutoSave, setMaxSessions } from './keeping.tsx';
import { Sync } from './sync.tsx';

async function moveLibrary(text: string): Promise<void> {
  const folder = text.trim() || undefined;
  const { from, to, hasOwnLibrary } = await api.call('settings.planLibraryMove', { folder });
  const body = (
    <>
      {hasOwnLibrary ? (
        <p>
          <code>{to}</code> has a library of its own, which will be used. The present one stays whole in{' '}
          <code>{from}</code>, and sessions that only it has will not be listed.
        </p>
      ) : (
        <p>
          Everything that is kept moves from <code>{from}</code> to <code>{to}</code>: sessions, marks, notes
          and tabs.
        </p>
      )}
      <p>
        The server stops once nothing runs in it. The next command, such as <code>rethread ui</code>, then{' '}
        {hasOwnLibrary ? 'opens the other library' : 'makes the move'}.
      </p>
    </>
  );
  const wording = hasOwnLibrary
    ? { title: 'Use another library?', action: 'Use it' }
    : { title: 'Move the library?', action: 'Move it' };
  if (from === to || (await confirm({ ...wording, body })))
    await changeSetting(['session', 'storePath'], folder);
}

function General() {
  const workbench = useWorkbench();
  const { settings, preferences } = workbench;
  const { autoSave, maxSessions, storePath } = settings.session;
  return (
    <>
      <Section title="Workbench">
        <Setting label="Theme" help="Light, dark, or as the system has it.">
          {(control, save) => (
            <select
              {...control}
              className="input"
              value={preferences.theme}
              onChange={({ target: { value } }) =>
                save(() => api.call('preferences.set', { theme: value as PreferenceValues['theme'] }))
              }
            >
              <option value="system">System</option>
              <option value="light">Light</option>
              <option value="dark">Dark</option>
            </select>
          )}
        </Setting>
        <Setting label="Memory picker" help="When to offer earlier messages as context for the next one.">
          {(control, save) => (
            <select
              {...control}
              className="input"
              value={settings.contextAttachVisibility}
              onChange={({ target: { value } }) =>
                save(() => changeSetting(['contextAttachVisibility'], value))
              }
            >
              <option value="onNewSession">After a reset of context</option>
              <option value="always">Always</option>
              <option value="never">Never</option>
            </select>
          )}
        </Setting>
      </Section>
      <Section title="Library">
        <Setting
          label="Keep a copy of every session"
          help="When off, only favorites are copied, and the rest go when the agent deletes them."
        >
          {(control, save) => (
            <input
              {...control}
              type="checkbox"
              checked={autoSave}
              onChange={({ target: { checked } }) => save(() => setAutoSave(checked))}
            />
          )}
        </Setting>
        <TextSetting
          label="Sessions per worktree"
          help="Older ones are evicted, and can be brought back for 30 days. Favorites stay. 0 is no limit."
          kind="number"
          value={String(maxSessions)}
          onSave={setMaxSessions}
        />
        <ExcludeSetting />
        <TextSetting
          label="Library folder"
          help="Where originals, marks and tabs are kept. Changing it moves them."
          value={shortPath(workbench, storePath)}
          onSave={moveLibrary}
        />
      </Section>
    </>
  );
}

const PAGES = { General, Hotkeys, Agents, Sync };

function SettingsDialog({ onClose }: { readonly onClose: () => void }) {
  const workbench = useWorkbench();
  const [page, setPage] = useState<keyof typeof PAGES>('General');
  const Page = PAGES[page];
  const segments = (['General', 'Hotkeys', 'Agents', 'Sync'] as const).map((value) => ({
    value,
    label: value,
  }));
  return (
    <Dialog
      title="Settings"
      size="medium"
      onClose={onClose}
      header={<Segments label="Page" value={page} segments={segments} onChange={setPage} />}
    >
      <div className="settings">
        <SettingsProblems />
        <Page />
      </div>
      {page !== 'Sync' && (
        <p className="status-line truncate">Saved as you go, in {shortPath(workbench, workbench.file)}</p>
      )}
    </Dialog>
  );
}

export const showSettings = (): Promise<unknown> =>
  ask((answer) => <SettingsDialog onClose={() => answer()} />);
