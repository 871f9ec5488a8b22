import type { Client } from '../client/client.ts';
import type { Panel } from './panel.ts';

/** What a command works with. */
export interface Editor {
  readonly client: Client;
  readonly panel: Panel;
  /** The one that the panel shows, or else the open folder's. */
  readonly worktree: string;
}
