import { randomUUID } from 'node:crypto';
import { RethreadError } from '../../core/base/errors.ts';
import type { Answer, Ask, Request } from './model.ts';

function check(request: Request, answer: Answer): void {
  if (answer === null) return;
  if (request.type === 'permission') {
    if (request.options.some(({ value }) => value === answer)) return;
    throw new RethreadError('usage', 'That is not one of the options.');
  }
  const missing = request.fields.find(
    ({ name, isRequired }) => isRequired && (typeof answer === 'string' || answer[name] === undefined),
  );
  if (missing) throw new RethreadError('usage', `"${missing.label}" needs an answer.`);
}

/** What an agent is waiting for the user to answer. */
export class Requests {
  readonly #open = new Map<string, { request: Request; resolve: (answer: Answer) => void }>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get all(): Request[] {
    return Array.from(this.#open.values(), ({ request }) => request);
  }

  /** `signal` is aborted if the agent withdraws it, or ends. */
  ask(ask: Ask, signal: AbortSignal): Promise<Answer> {
    const id = randomUUID();
    return new Promise((resolve) => {
      this.#open.set(id, { request: { ...ask, id }, resolve });
      signal.addEventListener('abort', () => this.answer(id, null), { once: true });
      this.#onChange();
    });
  }

  /** One that another window has answered already is let be. */
  answer(id: string, answer: Answer): void {
    const open = this.#open.get(id);
    if (!open) return;
    check(open.request, answer);
    this.#open.delete(id);
    open.resolve(answer);
    this.#onChange();
  }

  declineAll(): void {
    for (const id of this.#open.keys()) this.answer(id, null);
  }
}
