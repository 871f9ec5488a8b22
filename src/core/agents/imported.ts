// A session that was imported without its originals: its messages, one to a line, checked when they came in.
import type { UsageEntry } from '../session/entries.ts';
import type { Part, Role } from '../session/model.ts';
import type { Reader, StoreFormat } from './agent.ts';

export type ImportedUsage = Omit<UsageEntry, 'kind' | 'key'>;

export type ImportedRecord =
  | {
      readonly id: string;
      readonly role: Role;
      readonly parts: Part[];
      readonly time?: number;
      readonly model?: string;
    }
  | ImportedUsage;

const reader: Reader<null> = {
  start: () => null,
  read(line, _state, out) {
    const record = line as ImportedRecord;
    if ('tokens' in record) out.usage({ isTotal: true, ...record, ...record.tokens });
    else out.message(record);
  },
};

/** Stands for a format of any agent. It exists only among the originals, so there is no store to look through. */
export const importedMessages: StoreFormat = {
  name: 'imported-messages',
  root: () => '',
  discover: () => [],
  open: () => ({ logs: [] }),
  reader,
};
