import { type ReactNode, useId, useState } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import { api } from '../server/connection.ts';

/** Without a value, the setting goes back to its default. */
export const changeSetting = (key: string[], value?: unknown): Promise<void> =>
  api.call('settings.change', { key, value });

/** A settings error names the file and a key in it. Beside a field, it goes by the field's label instead. */
export const reasonOf = (error: unknown, labelOf: (key: string) => string): string =>
  messageOf(error).replace(/^.*?config\.json: (?:"([^"]*)")?/, (_, key?: string) =>
    key ? `“${labelOf(key)}”` : '',
  );

export const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

export function Section({ title, children }: { readonly title: string; readonly children: ReactNode }) {
  return (
    <section className="settings-section" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

interface SettingProps {
  readonly label: string;
  readonly help: string;
  /** Shown under the field: the value is saved, but may not be what was meant. */
  readonly warnings?: readonly string[];
  /** `save` runs a change and shows its failure under the field. */
  readonly children: (
    control: { id: string; 'aria-describedby': string },
    save: (change: () => Promise<unknown>) => void,
  ) => ReactNode;
}

export function Setting({ label, help, warnings = [], children }: SettingProps) {
  const id = useId();
  const [error, setError] = useState<string>();
  const save = (change: () => Promise<unknown>) =>
    void change().then(
      () => setError(undefined),
      (failure: unknown) => setError(reasonOf(failure, () => label)),
    );
  return (
    <div className="setting">
      <div className="grow">
        <label htmlFor={id}>{label}</label>
        <p id={`${id}-help`} className="muted">
          {help}
        </p>
      </div>
      {children({ id, 'aria-describedby': `${id}-help` }, save)}
      {warnings.map((warning) => (
        <p key={warning} className="setting-warning" role="status">
          {warning}
        </p>
      ))}
      {error && (
        <p className="setting-error" role="alert">
          {error}
        </p>
      )}
    </div>
  );
}

interface TextSettingProps extends Pick<SettingProps, 'label' | 'help' | 'warnings'> {
  readonly value: string;
  readonly kind?: 'line' | 'lines' | 'number';
  /** Resolves with false if the user, on being asked, decided against it. */
  readonly onSave: (text: string) => Promise<unknown>;
}

/** Saved on Enter, or on moving to another part of the page. Esc puts back the saved value. */
export function TextSetting({ value, kind = 'line', onSave, ...wording }: TextSettingProps) {
  const Field = kind === 'lines' ? 'textarea' : 'input';
  return (
    <Setting {...wording}>
      {(control, save) => (
        <Field
          key={value}
          {...control}
          className="input"
          inputMode={kind === 'number' ? 'numeric' : undefined}
          spellCheck={false}
          defaultValue={value}
          onBlur={({ target }) => {
            // A field also loses the focus when the user goes to another window in the middle of typing.
            if (!document.hasFocus()) return;
            save(async () => {
              if (target.value !== value && (await onSave(target.value)) === false) target.value = value;
            });
          }}
          onKeyDown={({ key, currentTarget, nativeEvent }) => {
            if (nativeEvent.isComposing) return;
            if (key === 'Escape') currentTarget.value = value;
            if (key === 'Enter' && kind !== 'lines') currentTarget.blur();
          }}
        />
      )}
    </Setting>
  );
}
