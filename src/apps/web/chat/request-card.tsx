// What the agent waits for: a permission, or the answer to a question.
import { type FormEvent, useEffect, useId, useRef, useState } from 'react';
import { spelledOut } from '../../../core/base/plain-text.ts';
import { type Answer, ANSWER_DELAY_MS, type Field, type Request } from '../../../live/chat/model.ts';
import { Button } from '../components/button.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { Diff } from '../transcript/diff.tsx';

function FieldInput({
  field: { name, label, description, type, options, isRequired, initial },
}: {
  readonly field: Field;
}) {
  if (type === 'boolean')
    return (
      <label className="choice">
        <input type="checkbox" name={name} defaultChecked={initial[0] === 'true'} /> {label}
        {description && <small>{description}</small>}
      </label>
    );
  if (type === 'text' || type === 'number')
    return (
      <label className="field">
        {label}
        <input
          className="input"
          type={type}
          step="any"
          name={name}
          defaultValue={initial[0]}
          required={isRequired}
          autoComplete="off"
        />
        {description && <small>{description}</small>}
      </label>
    );
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      {description && <small>{description}</small>}
      {options.map((option) => (
        <label key={option.value} className="choice">
          <input
            type={type === 'one' ? 'radio' : 'checkbox'}
            name={name}
            value={option.value}
            defaultChecked={initial.includes(option.value)}
            required={isRequired && type === 'one'}
          />
          {option.label}
          {option.description && <small>{option.description}</small>}
        </label>
      ))}
    </fieldset>
  );
}

/** A field that was left empty is left out. */
function valuesOf(fields: readonly Field[], form: FormData): Answer {
  return Object.fromEntries(
    fields.flatMap(({ name, type }): [string, string | number | boolean | string[]][] => {
      const given = form
        .getAll(name)
        .filter((value) => typeof value === 'string')
        .filter(Boolean);
      if (type === 'boolean') return [[name, given.length > 0]];
      if (given[0] === undefined) return [];
      return [[name, type === 'many' ? given : type === 'number' ? Number(given[0]) : given[0]]];
    }),
  );
}

interface CardProps {
  readonly id: string;
  readonly request: Request;
  readonly agentLabel: string;
}

export function RequestCard({ id, request, agentLabel }: CardProps) {
  const titleId = useId();
  const card = useRef<HTMLFormElement>(null);
  const answer = (given: Answer) =>
    attempt(() => api.call('chat.answer', { id, request: request.id, answer: given }));

  const [isReady, setIsReady] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setIsReady(true), ANSWER_DELAY_MS);
    return () => clearTimeout(timer);
  }, []);

  // The card takes the focus rather than a button, so that no key meant for the composer allows anything.
  useEffect(() => {
    const active = document.activeElement;
    if (active === document.body || (active instanceof HTMLTextAreaElement && !active.value))
      card.current?.focus();
  }, []);

  function onSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (request.type === 'question') answer(valuesOf(request.fields, new FormData(event.currentTarget)));
  }

  return (
    <form ref={card} className="request" aria-labelledby={titleId} tabIndex={-1} onSubmit={onSubmit}>
      <p id={titleId} role="alert">
        <span className="muted">
          {agentLabel} {request.type === 'permission' ? 'asks permission' : 'asks'}:{' '}
        </span>
        <strong className="chat-lines">{spelledOut(request.title)}</strong>
      </p>
      <div className="request-body stack" tabIndex={request.type === 'permission' ? 0 : undefined}>
        {request.type === 'question' &&
          request.fields.map((field) => <FieldInput key={field.name} field={field} />)}
        {request.type === 'permission' && request.detail && (
          <pre className="chat-lines">{spelledOut(request.detail)}</pre>
        )}
        {request.type === 'permission' && request.diff && (
          <Diff diff={spelledOut(request.diff.replaceAll('\r\n', '\n'))} />
        )}
      </div>
      <div
        className="chat-buttons"
        // The system may count two clicks as a double one though they are further apart than the delay.
        onClickCapture={(event) => {
          if (event.detail < 2) return;
          event.preventDefault();
          event.stopPropagation();
        }}
      >
        {request.type === 'permission' ? (
          request.options.map(({ value, label, isSuggested }) => (
            <Button
              key={value}
              className="wrapping"
              tone={isSuggested ? 'primary' : 'normal'}
              disabled={!isReady}
              onClick={() => answer(value)}
            >
              {label}
            </Button>
          ))
        ) : (
          <>
            <Button tone="primary" type="submit" disabled={!isReady}>
              Answer
            </Button>
            <Button disabled={!isReady} onClick={() => answer(null)}>
              Decline
            </Button>
          </>
        )}
      </div>
    </form>
  );
}
