import type { Message } from '../../session/model.ts';
import { maskMessage } from '../../session/secrets/mask.ts';
import { countMasks } from '../../session/secrets/tally.ts';

/** A session that an export lacks, in whole or in part. */
interface ExportFailure {
  readonly ref: string;
  readonly message: string;
}

/** What has been written so far. */
export class ExportReport {
  /** The refs of the sessions that are there whole. */
  readonly refs = new Set<string>();
  readonly failures: ExportFailure[] = [];
  maskedValues = 0;
  /** How many subagents a Markdown or HTML export lacks. */
  omittedSubagents = 0;

  /** Masks the messages as they are taken, and counts the values. */
  *mask(messages: Iterable<Message>): Iterable<Message> {
    for (const message of messages) {
      const masked = maskMessage(message);
      this.maskedValues += countMasks(JSON.stringify(masked.parts));
      yield masked;
    }
  }
}
