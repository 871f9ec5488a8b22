import type { History } from '../../../core/history/history.ts';
import type { Client } from '../../client/client.ts';

/** Where the terminal chat runs. The history is for the picker, which reads it directly. */
export interface Surroundings {
  readonly client: Client;
  readonly history: History;
  readonly cwd: string;
  readonly worktree: string;
}
