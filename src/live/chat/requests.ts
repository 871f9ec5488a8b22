import { randomUUID } from 'node:crypto';
import { RethreadError } from '../../core/base/errors.ts';
import { faultIn } from './answers.ts';
import type { Answer, Ask, Request } from './model.ts';

function check(request: Request, answer: Answer): void {
  if (answer === null) return;
  if (request.type === 'permission') {
    if (request.options.some(({ value }) => value === answer)) return;
    throw new RethreadError('usage', 'That is not one of the options.');
  }
  for (const field of request.fields) {
    const fault = faultIn(field, typeof answer === 'string' ? undefined : answer[field.name]);
    if (fault) throw new RethreadError('usage', fault);
  }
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
    if (signal.aborted) return Promise.resolve(null);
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
