import { messageOf, RethreadError } from '../../core/base/errors.ts';
import type { Problem } from './model.ts';

/** A failure for which there is a command to run. */
export class ProblemError extends RethreadError {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super('unavailable', problem.command ? `${problem.message} Run: ${problem.command}` : problem.message);
    this.problem = problem;
  }
}

export const problemOf = (error: unknown): Problem =>
  error instanceof ProblemError ? error.problem : { kind: 'error', message: messageOf(error) };
