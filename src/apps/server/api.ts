import { agentListRoutes } from './routes/agent-list.ts';
import { chatRoutes } from './routes/chat.ts';
import { continuityRoutes } from './routes/continuity.ts';
import { historyRoutes } from './routes/history.ts';
import { projectRoutes } from './routes/project.ts';
import { reviewRoutes } from './routes/review.ts';
import { serverRoutes } from './routes/server.ts';
import { settingsRoutes } from './routes/settings.ts';
import { sidebarRoutes } from './routes/sidebar.ts';
import { stateRoutes } from './routes/states.ts';
import { syncRoutes } from './routes/sync.ts';
import { terminalRoutes } from './routes/terminal.ts';
import { transcriptRoutes } from './routes/transcript.ts';
import { transferRoutes } from './routes/transfer.ts';
import { workspaceRoutes } from './routes/workspace.ts';

/** Everything that a client can ask for. Clients import only its type. */
export const API = {
  ...agentListRoutes,
  ...chatRoutes,
  ...continuityRoutes,
  ...historyRoutes,
  ...stateRoutes,
  ...projectRoutes,
  ...reviewRoutes,
  ...serverRoutes,
  ...settingsRoutes,
  ...sidebarRoutes,
  ...syncRoutes,
  ...terminalRoutes,
  ...transcriptRoutes,
  ...transferRoutes,
  ...workspaceRoutes,
};

export type Api = typeof API;
