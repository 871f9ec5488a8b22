export interface Note {
  /** Never used again after its note is removed. */
  readonly id: number;
  readonly text: string;
  /** The session and the message that it was saved from. */
  readonly ref: string | null;
  readonly messageId: string | null;
  readonly updatedAt: string;
}

/** The way back to the message that a note was saved from, if it was. */
export const originOf = ({ ref, messageId }: Note): string[] =>
  ref ? [`(from ${ref}, message ${messageId})`] : [];
