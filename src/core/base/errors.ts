export type ErrorCode =
  | 'usage'
  | 'settings'
  | 'not-found'
  | 'ambiguous'
  | 'unavailable'
  | 'damaged'
  | 'refused';

/** A failure that the user can act on. Apps show its message without a stack. */
export class RethreadError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (codeOf(error) === 'ENOSPC' && error.message.includes('no space'))
    return `The disk is full. Make room, and try again (${error.message}).`;
  const isFolderGone = 'syscall' in error && error.syscall === 'uv_cwd';
  return isFolderGone ? 'The current folder no longer exists. Change to one that does.' : error.message;
}

/** The `code` of a system error, such as `ENOENT`. */
export const codeOf = (error: unknown): unknown =>
  error instanceof Error && 'code' in error ? error.code : undefined;

export const isMissing = (error: unknown): boolean =>
  codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
