import type { Binding } from '../binding.ts';
import { releaseOf } from '../toolkit/release.ts';
import { sessionIdFrom } from './continuation.ts';

export const binding: Binding = {
  // Version 2 creates a session that it does not know. Version 1 refuses it.
  start(uuid, version) {
    const id = sessionIdFrom(uuid);
    return (releaseOf(version())?.major ?? 0) >= 2 ? { args: ['--session', id], id } : undefined;
  },
};
