import type * as z from 'zod';

/** Something wrong with the file being imported, as a sentence that starts with its place there. */
export class Fault extends Error {
  constructor(where: string, problem: string) {
    super(`${where} ${problem}`);
  }
}

export function checked<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const { success, data, error } = schema.safeParse(value, { reportInput: true });
  if (success) return data;
  const { path = [], message = '', input } = error.issues[0] ?? {};
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  const place = (where + steps.join('')).replace(/^\./, '');
  if (input === undefined) throw new Fault(place, 'is missing');
  const shown = typeof input === 'object' && input !== null ? '' : ` (${JSON.stringify(input).slice(0, 60)})`;
  throw new Fault(place + shown, `is wrong: ${message.replace(/^Invalid (?:input|option): /, '')}`);
}
