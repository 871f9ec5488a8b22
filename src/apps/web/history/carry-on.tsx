// Fork, hand off and put back. The server plans; this shows the plan and its choices.
import { ArrowRight } from 'lucide-react';
import { Fragment, useState } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import type { Choice, Continuity, Intent } from '../../../core/continuity/plan.ts';
import { carryOnIntent } from '../../../core/continuity/wording.ts';
import type { ChatAgent } from '../../../live/chat/model.ts';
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

const canChat = (agents: readonly ChatAgent[], profile: string) =>
  agents.some(({ name, problem }) => name === profile && !problem);

interface ChoiceProps {
  readonly intent: Intent;
  readonly onChange: (intent: Intent) => void;
}

/** `firstAt` is the message that the dialog was opened for. */
function ForkChoices({ intent, onChange, firstAt }: ChoiceProps & { readonly firstAt?: string }) {
  const { value: points = [] } = useCall('continuity.forkPoints', { ref: intent.ref, at: firstAt });
  return (
    <>
      {points.length > 1 && (
        <>
          <dt>From</dt>
          <dd>
            <select
              className="input"
              aria-label="From"
              value={points.findIndex(({ at }) => at === intent.at)}
              onChange={({ target }) => onChange({ ...intent, at: points[Number(target.value)]?.at })}
            >
              {points.map(({ label, detail }, index) => (
                <option key={`${label} ${points[index]?.at}`} value={index}>
                  {detail ? `${label}: ${detail}` : label}
                </option>
              ))}
            </select>
          </dd>
        </>
      )}
      <dt>Worktree</dt>
      <dd>
        <label className="row">
          <input
            type="checkbox"
            checked={intent.newWorktree !== undefined}
            onChange={({ target }) => onChange({ ...intent, newWorktree: target.checked ? '' : undefined })}
          />
          Work in a new git worktree
        </label>
      </dd>
    </>
  );
}

function PlanDialog({ asked, onClose }: { readonly asked: Intent; readonly onClose: () => void }) {
  const workbench = useWorkbench();
  // Apart from the intent, so that typing does not plan again.
  const [prompt, setPrompt] = useState(asked.prompt);
  const [intent, setIntent] = useState<Intent>({ ...asked, prompt: undefined });
  const [work, setWork] = useState<{ failure?: string }>();
  const { value: plan, error, isCurrent } = useCall('continuity.plan', intent);
  const isWorking = work !== undefined && work.failure === undefined;

  async function choose({ intent: next, asksFolder }: Choice): Promise<void> {
    if (next.inEditor && !asksFolder) {
      // Closed first, so that a second click opens no second window.
      onClose();
      await api.call('continuity.carryOut', { ...next, worktree: workbench.workspace.worktree });
      return toast('The editor opens the folder.');
    }
    const needsTerminal = next.to !== undefined && !canChat(await api.call('chat.agents'), next.to);
    const cwd = asksFolder
      ? await askText({
          title: 'Work in another folder',
          label: 'Folder',
          action: 'Use it',
          submit: (typed) => api.call('continuity.plan', { ...next, cwd: typed }),
        })
      : next.cwd;
    if (cwd || !asksFolder)
      setIntent({
        ...next,
        cwd,
        open:
          next.action === 'put-back'
            ? next.open
            : needsTerminal || intent.open === 'terminal'
              ? 'terminal'
              : 'chat',
      });
  }

  async function go(): Promise<void> {
    setWork({});
    const text = prompt?.trim() || undefined;
    const opened = await api.call('continuity.carryOut', {
      ...intent,
      prompt: intent.open === 'terminal' ? text : undefined,
      worktree: workbench.workspace.worktree,
    });
    if (opened) {
      shownWorktree.value = opened.worktree;
      const { id, kind } = opened.tab;
      if (text && kind === 'chat') attempt(() => api.call('chat.send', { id, text }));
      else if (text && intent.open !== 'terminal')
        toast('The session is open in a terminal, so type the prompt there.');
      return dismissDialogs();
    }
    toast('The agent has the session again.');
    onClose();
  }

  const failure = error ?? work?.failure;
  const verb = plan?.verb ?? (intent.action === 'put-back' ? 'Put back' : 'Carry on');
  return (
    <Dialog title={verb} onClose={onClose}>
      <div className="dialog-body stack">
        {plan && <p>{plan.reason}</p>}
        {plan && (
          <>
            {plan.warnings.map((text) => (
              <Banner key={text} tone="warning">
                {text}
              </Banner>
            ))}
            {plan.obstacle?.message && <Banner tone="warning">{plan.obstacle.message}</Banner>}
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
        <dl className="facts plan-facts">
          {plan && (
            <>
              <dt>Agent</dt>
              <dd>{agentLabel(workbench, plan.profile)}</dd>
              {!(plan.obstacle && plan.continuity === 'fresh') && (
                <>
                  <dt>Remembers</dt>
                  <dd>
                    <Badge tone={REMEMBERS[plan.continuity].tone}>{plan.continuity}</Badge>{' '}
                    {REMEMBERS[plan.continuity].words}
                  </dd>
                </>
              )}
              <dt>Folder</dt>
              <dd>{shortPath(workbench, plan.cwd)}</dd>
            </>
          )}
          {intent.action !== 'put-back' && (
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
          {intent.action === 'fork' && (
            <ForkChoices intent={intent} onChange={setIntent} firstAt={asked.at} />
          )}
          {prompt !== undefined && (
            <>
              <dt>First prompt</dt>
              <dd>
                <textarea
                  className="input"
                  aria-label="First prompt"
                  rows={3}
                  value={prompt}
                  onChange={({ target }) => setPrompt(target.value)}
                />
              </dd>
            </>
          )}
          {plan?.facts.map(({ label, text }) => (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd>{text}</dd>
            </Fragment>
          ))}
        </dl>
      </div>
      <DialogActions>
        {(isWorking || !isCurrent) && <Spinner />}
        <Button data-autofocus={!plan || undefined} onClick={onClose}>
          Cancel
        </Button>
        {plan && !plan.obstacle && !error && isCurrent && (
          <Button
            tone="primary"
            autoFocus
            data-autofocus
            disabled={isWorking}
            onClick={() => void go().catch((cause: unknown) => setWork({ failure: messageOf(cause) }))}
          >
            {verb}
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

/** With the surface to open it in: a terminal for an agent that cannot hold a chat here. */
async function chooseTarget(ref: string, title: string, placeholder: string, withOwn: boolean) {
  const [targets, agents] = await Promise.all([
    api.call('continuity.targets', { ref }),
    api.call('chat.agents'),
  ]);
  return quickPick({
    title,
    placeholder,
    choices: targets
      .filter(({ isOwn }) => withOwn || !isOwn)
      .map((target) => {
        const { profile, label, isInstalled, isOwn } = target;
        const open = isInstalled && !canChat(agents, profile) ? ('terminal' as const) : ('chat' as const);
        const note = isInstalled || canChat(agents, profile) ? isOwn && 'its own session' : 'not installed';
        return { value: { ...target, open }, label, detail: note && <Badge>{note}</Badge> };
      }),
  });
}

export async function handOff(ref: string): Promise<void> {
  const target = await chooseTarget(ref, 'Hand off', 'Hand off to which agent?', false);
  if (target) await carryOn({ action: 'fork', ref, to: target.profile, open: target.open });
}

export async function carryOnWhereItStopped(ref: string): Promise<void> {
  const target = await chooseTarget(ref, 'Carry on where it stopped', 'Carry on in which agent?', true);
  if (target) await carryOn({ ...carryOnIntent(ref, target), open: target.open });
}

/** Only where the agent's own command is all that it takes. */
export async function copyResumeCommand(ref: string): Promise<void> {
  const { line, obstacle, hasSteps } = await api.call('continuity.plan', { action: 'resume', ref });
  if (obstacle || hasSteps || !line)
    throw new Error(
      `${obstacle?.question ?? 'It cannot be resumed as it is.'} "rethread resume ${ref}" offers the choices.`,
    );
  await navigator.clipboard.writeText(line);
  toast(`Copied: ${line}`);
}
