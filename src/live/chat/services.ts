import type { History } from '../../core/history/history.ts';
import type { OpenTranscripts } from '../../core/history/open-transcripts.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import type { AgentCache } from './agent-cache.ts';

/** What every chat works with. */
export interface ChatServices {
  readonly history: History;
  readonly workspaces: Workspaces;
  readonly transcripts: OpenTranscripts;
  readonly agentCache: AgentCache;
  /** Resolves when what has been written by now is in the history. */
  readonly catchUp: () => Promise<void>;
}
