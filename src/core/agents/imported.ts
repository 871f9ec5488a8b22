// A session that was imported without its originals: its messages, one to a line, checked when they came in.
import type { Part, Role, Tokens } from '../session/model.ts';
import type { Reader, StoreFormat } from './agent.ts';

export type ImportedRecord =
  | {
      readonly id: string;
      readonly role: Role;
      readonly parts: Part[];
      readonly time?: number;
      readonly model?: string;
    }
  | { readonly tokens: Tokens };

const reader: Reader<null> = {
  start: () => null,
  read(line, _state, out) {
    const record = line as ImportedRecord;
    if ('tokens' in record) out.usage({ ...record.tokens, isTotal: true });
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
