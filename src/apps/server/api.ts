import { chatRoutes } from './routes/chat.ts';
import { serverRoutes } from './routes/server.ts';
import { settingsRoutes } from './routes/settings.ts';
import { transcriptRoutes } from './routes/transcript.ts';
import { workspaceRoutes } from './routes/workspace.ts';

/** Everything that a client can ask for. Clients import only its type. */
export const API = {
  ...chatRoutes,
  ...serverRoutes,
  ...settingsRoutes,
  ...transcriptRoutes,
  ...workspaceRoutes,
};

export type Api = typeof API;
