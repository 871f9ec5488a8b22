import type { Binding } from '../binding.ts';
import { openFiles } from '../toolkit/processes.ts';

const CHAT_STORE = /\/chats\/[^/]+\/([^/]+)\/store\.db$/;

export const binding: Binding = {
  // Each chat is a database of its own, which the process holds open.
  look({ pids }) {
    const [id, another] = new Set(openFiles(pids()).flatMap((file) => CHAT_STORE.exec(file)?.[1] ?? []));
    return id && !another ? { id } : undefined;
  },
};
