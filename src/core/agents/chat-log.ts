// Rethread's own record of a chat. docs/chat.md has the format.
import { object, objects, string, time } from '../base/json.ts';
import type { Part } from '../session/model.ts';
import { withoutSuffix } from '../session/refs.ts';
import type { StoreFormat } from './agent.ts';

export const CHAT_LOG_EXTENSION = '.jsonl';

/** What follows the agent in the ref that a log was written for. */
export const chatLogId = (file: string): string =>
  decodeURIComponent(file.slice(0, -CHAT_LOG_EXTENSION.length));

/** It ranks after every format of an agent's own, so it is shown only for a session that the agent did not record. */
export const chatLogFormat: StoreFormat = {
  name: 'rethread-chat',
  // Its stores are in the library, which knows them: see `chatStores`.
  root: () => '',
  *discover(scan) {
    for (const file of scan.list('').files) {
      if (!file.endsWith(CHAT_LOG_EXTENSION)) continue;
      yield {
        key: file,
        id: withoutSuffix(chatLogId(file)),
        ...scan.measure([file]),
      };
    }
  },
  open: (_scan, { key }) => ({ logs: [{ path: key }] }),
  reader: {
    start: () => null,
    read(record, _state, out) {
      if (record.type === 'session') out.note({ cwd: string(record.cwd), createdAt: time(record.time) });
      if (record.type === 'title') out.note({ suggestedTitle: string(record.title) });
      if (record.type !== 'prompt' && record.type !== 'message') return;
      const message = object(record.message);
      out.note({ model: string(message.model) });
      out.message({
        id: string(message.id),
        role: message.role === 'user' || message.role === 'assistant' ? message.role : 'system',
        parts: objects(message.parts) as Part[],
        time: time(message.time),
        model: string(message.model),
      });
    },
  },
};
