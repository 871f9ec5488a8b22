// Dialogs as functions: `if (await confirm(...))`.
import { type ReactNode, useState } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import { Button, type Tone } from './button.tsx';
import { shown } from './dialog-stack.tsx';
import { Dialog, DialogActions } from './dialog.tsx';
import { Banner } from './notices.tsx';

let lastKey = 0;

/** Shows a dialog until it answers. No answer means that it was dismissed. */
export function ask<Value>(
  render: (answer: (value?: Value) => void) => ReactNode,
): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const key = ++lastKey;
    const answer = (value?: Value) => {
      shown.value = shown.value.filter((question) => question.key !== key);
      resolve(value);
    };
    shown.value = [...shown.value, { key, node: render(answer), dismiss: answer }];
  });
}

/** For when what was asked for is on screen behind them. */
export function dismissDialogs(): void {
  for (const { dismiss } of shown.value) dismiss();
}

interface Confirmation {
  readonly title: string;
  readonly body: ReactNode;
  readonly action: string;
  readonly cancel?: string;
  readonly tone?: Tone;
}

export async function confirm({
  title,
  body,
  action,
  cancel = 'Cancel',
  tone = 'primary',
}: Confirmation): Promise<boolean> {
  const isAgreed = await ask<boolean>((answer) => (
    <Dialog title={title} onClose={() => answer()}>
      <div className="dialog-body stack">{body}</div>
      <DialogActions>
        <Button data-autofocus onClick={() => answer()}>
          {cancel}
        </Button>
        <Button tone={tone} onClick={() => answer(true)}>
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  ));
  return isAgreed === true;
}

interface TextQuestion {
  readonly title: string;
  readonly label: string;
  readonly initial?: string;
  readonly action: string;
  /** What an empty field means. Without it, one is refused. */
  readonly ifBlank?: string;
  /** Checks or acts on the text. If it fails, the dialog stays open and says why. */
  readonly submit?: (text: string) => Promise<unknown>;
}

function TextDialog({
  title,
  label,
  initial = '',
  action,
  ifBlank,
  submit,
  answer,
}: TextQuestion & { answer: (text?: string) => void }) {
  const [text, setText] = useState(initial);
  const [work, setWork] = useState<{ failure?: string }>();
  const isWorking = work !== undefined && work.failure === undefined;
  async function finish(): Promise<void> {
    setWork({});
    await submit?.(text);
    answer(text);
  }
  return (
    <Dialog title={title} onClose={() => answer()}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          finish().catch((error: unknown) => setWork({ failure: messageOf(error) }));
        }}
      >
        <div className="dialog-body stack">
          <input
            className="input"
            aria-label={label}
            data-autofocus
            value={text}
            onFocus={(event) => event.target.select()}
            onChange={(event) => setText(event.target.value)}
          />
          {ifBlank && <p className="muted">{ifBlank}</p>}
          {work?.failure && <Banner tone="danger">{work.failure}</Banner>}
        </div>
        <DialogActions>
          <Button onClick={() => answer()}>Cancel</Button>
          <Button tone="primary" type="submit" disabled={(!text.trim() && !ifBlank) || isWorking}>
            {action}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}

export const askText = (question: TextQuestion): Promise<string | undefined> =>
  ask<string>((answer) => <TextDialog {...question} answer={answer} />);
