// Fork, hand off and put back. The server plans; this shows the plan and its choices.
import { ArrowRight } from 'lucide-react';
import { useState } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import type { Choice, Continuity, Intent } from '../../../core/continuity/plan.ts';
import { maskingReport } from '../../../core/session/secrets/tally.ts';
import { quickPick } from '../commands/quick-pick.tsx';
import { ask, askText, dismissDialogs } from '../components/ask.tsx';
import { Button } from '../components/button.tsx';
import { Dialog, DialogActions } from '../components/dialog.tsx';
import { Badge, Banner, Spinner } from '../components/notices.tsx';
import { Segments } from '../components/segments.tsx';
import { attempt, toast } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useCall } from '../server/hooks.ts';
import { agentLabel, shortPath, shownWorktree, useWorkbench } from '../shell/workbench.ts';

const REMEMBERS = {
  native: { tone: 'success', words: 'its own session' },
  copied: { tone: 'accent', words: 'a copy of the turns' },
  attached: { tone: 'warning', words: 'what is attached' },
  fresh: { tone: 'danger', words: 'nothing' },
} as const satisfies Record<Continuity, object>;

const SURFACES = [
  { value: 'chat', label: 'A chat' },
  { value: 'terminal', label: 'A terminal' },
] as const;

function verbOf({ action, to, at }: Intent): string {
  if (action !== 'fork') return action === 'resume' ? 'Restore' : 'Put back';
  return to ? 'Hand off' : at ? 'Fork from here' : 'Fork';
}

function PlanDialog({ asked, onClose }: { readonly asked: Intent; readonly onClose: () => void }) {
  const workbench = useWorkbench();
  const [intent, setIntent] = useState(asked);
  const [work, setWork] = useState<{ failure?: string }>();
  const { value: plan, error, isCurrent } = useCall('continuity.plan', intent);
  const isWorking = work !== undefined && work.failure === undefined;

  async function choose({ intent: next, asksFolder }: Choice): Promise<void> {
    const cwd = asksFolder
      ? await askText({ title: 'Work in another folder', label: 'Folder', action: 'Use it' })
      : next.cwd;
    if (cwd || !asksFolder)
      setIntent({
        ...next,
        cwd,
        open: next.action === 'put-back' ? next.open : intent.open === 'terminal' ? 'terminal' : 'chat',
      });
  }

  async function go(): Promise<void> {
    setWork({});
    const opened = await api.call('continuity.carryOut', {
      ...intent,
      worktree: workbench.workspace.worktree,
    });
    if (opened) {
      shownWorktree.value = opened.worktree;
      return dismissDialogs();
    }
    toast('The agent has the session again.');
    onClose();
  }

  const failure = error ?? work?.failure;
  return (
    <Dialog title={verbOf(intent)} onClose={onClose}>
      <div className="dialog-body stack">
        {plan && (
          <>
            <p>{plan.reason}</p>
            <dl className="facts">
              <dt>Agent</dt>
              <dd>{agentLabel(workbench, plan.profile)}</dd>
              {intent.action === 'fork' && (
                <>
                  <dt>Opens in</dt>
                  <dd>
                    <Segments
                      label="Opens in"
                      value={intent.open ?? 'chat'}
                      segments={SURFACES}
                      onChange={(open) => setIntent({ ...intent, open })}
                    />
                  </dd>
                </>
              )}
              <dt>Remembers</dt>
              <dd>
                <Badge tone={REMEMBERS[plan.continuity].tone}>{plan.continuity}</Badge>{' '}
                {REMEMBERS[plan.continuity].words}
              </dd>
              <dt>Folder</dt>
              <dd>{shortPath(workbench, plan.cwd)}</dd>
              {plan.recap.request && (
                <>
                  <dt>Last request</dt>
                  <dd>{plan.recap.request}</dd>
                </>
              )}
            </dl>
            {plan.masked !== null && <p>{maskingReport(plan.masked)}</p>}
            {plan.warnings.map(({ text }) => (
              <Banner key={text} tone="warning">
                {text}
              </Banner>
            ))}
            {plan.obstacle && !plan.reason.includes(plan.obstacle.message) && (
              <Banner tone="warning">{plan.obstacle.message}</Banner>
            )}
            {plan.obstacle?.choices.map((choice, at) => (
              <Button
                key={choice.label}
                className="wrapping"
                icon={ArrowRight}
                autoFocus={at === 0}
                data-autofocus
                onClick={() => attempt(() => choose(choice))}
              >
                {choice.label}
              </Button>
            ))}
          </>
        )}
        {failure && <Banner tone="danger">{failure}</Banner>}
      </div>
      <DialogActions>
        {(isWorking || !isCurrent) && <Spinner />}
        <Button data-autofocus={!plan || undefined} onClick={onClose}>
          Cancel
        </Button>
        {plan && !plan.obstacle && isCurrent && (
          <Button
            tone="primary"
            autoFocus
            data-autofocus
            disabled={isWorking}
            onClick={() => void go().catch((cause: unknown) => setWork({ failure: messageOf(cause) }))}
          >
            {verbOf(intent)}
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}

/** Says what the agent will remember, and then does it. */
export function carryOn(intent: Intent): Promise<unknown> {
  const open = intent.action === 'put-back' ? 'none' : 'chat';
  return ask((answer) => <PlanDialog asked={{ open, ...intent }} onClose={() => answer()} />);
}

export async function handOff(ref: string): Promise<void> {
  const [{ profile }, agents] = await Promise.all([
    api.call('session.get', { ref }),
    api.call('chat.agents'),
  ]);
  const to = await quickPick({
    title: 'Hand off',
    placeholder: 'Hand off to which agent?',
    choices: agents
      .filter(({ name }) => name !== profile)
      .sort((a, b) => Number(Boolean(a.problem)) - Number(Boolean(b.problem)))
      .map(({ name, label, problem }) => ({
        value: name,
        label,
        detail: problem && <Badge>not installed</Badge>,
      })),
  });
  if (to) await carryOn({ action: 'fork', ref, to });
}

/** Only where the agent's own command is all that it takes. */
export async function copyResumeCommand(ref: string): Promise<void> {
  const { line, obstacle, hasSteps } = await api.call('continuity.plan', { action: 'resume', ref });
  if (obstacle || hasSteps || !line)
    throw new Error(
      `${obstacle?.message ?? 'It cannot be resumed as it is.'} "rethread resume ${ref}" offers the choices.`,
    );
  await navigator.clipboard.writeText(line);
  toast(`Copied: ${line}`);
}
