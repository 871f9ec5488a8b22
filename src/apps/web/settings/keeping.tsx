// The settings that decide what is kept. A change that loses or exposes sessions asks first.
import { useEffect, useState } from 'react';
import { counted, joinedWithAnd } from '../../../core/session/labels.ts';
import { confirm } from '../components/ask.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { shortPath, useWorkbench } from '../shell/workbench.ts';
import { changeSetting, linesOf, TextSetting } from './fields.tsx';

const agrees = (title: string, text: string, action: string) =>
  confirm({ title, body: <p>{text}</p>, action, tone: 'danger' });

export async function setAutoSave(isOn: boolean): Promise<void> {
  const text =
    'New sessions that are not favorites will be lost when their agent deletes them. What is already kept stays.';
  if (isOn || (await agrees('Stop keeping copies?', text, 'Stop keeping')))
    await changeSetting(['session', 'autoSave'], isOn);
}

export async function setMaxSessions(typed: string): Promise<boolean> {
  const maxSessions = /^\s*\d{0,15}\s*$/.test(typed) ? Number(typed) : undefined;
  if (maxSessions) {
    const count = await api.call('settings.countEvictable', { maxSessions });
    const text = `${counted(count, 'session')} will leave the history. Raising the limit within 30 days brings ${count === 1 ? 'it' : 'them'} back.`;
    if (count > 0 && !(await agrees(`Keep only ${maxSessions} in each worktree?`, text, 'Evict')))
      return false;
  }
  // What is no number goes as it is, for the settings' own error.
  await changeSetting(['session', 'maxSessions'], maxSessions ?? typed);
  return true;
}

export function ExcludeSetting() {
  const workbench = useWorkbench();
  const saved = workbench.settings.exclude.map((folder) => shortPath(workbench, folder)).join('\n');
  const [doubts, setDoubts] = useState<{ of: string; warnings: string[] }>();
  useEffect(() => {
    if (saved)
      attempt(async () => setDoubts({ of: saved, warnings: await api.call('settings.doubtfulRules') }));
  }, [saved]);

  async function save(typed: string): Promise<boolean> {
    const rules = linesOf(typed);
    const lifted = linesOf(saved).filter((rule) => !rules.includes(rule));
    const text = `Sessions in ${joinedWithAnd(lifted)} will be read and copied, unless another rule covers them.`;
    if (lifted.length > 0 && !(await agrees('Stop excluding?', text, 'Stop excluding'))) return false;
    await changeSetting(['exclude'], rules);
    return true;
  }

  return (
    <TextSetting
      label="Excluded folders"
      help="Sessions that work in these, or in their worktrees, are never read. One folder or glob to a line."
      kind="lines"
      value={saved}
      warnings={doubts?.of === saved ? doubts.warnings : []}
      onSave={save}
    />
  );
}
