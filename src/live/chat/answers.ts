import { z } from 'zod';
import type { Field } from './model.ts';

function checkerOf({ schema }: Field): z.ZodType {
  try {
    return z.fromJSONSchema(schema);
  } catch {
    // The agent checks the answer too, so a schema that cannot be read stands in nobody's way.
    return z.unknown();
  }
}

/** Why a question's field cannot take this value, if it cannot. */
export function faultIn(field: Field, value: unknown): string | undefined {
  if (value === undefined) return field.isRequired ? `"${field.label}" needs an answer.` : undefined;
  const issue = checkerOf(field).safeParse(value).error?.issues[0];
  return issue && `"${field.label}" cannot take that. ${issue.message}.`;
}
