import type { History } from '../../core/history/history.ts';
import { OpenTranscripts } from '../../core/history/open-transcripts.ts';
import { SearchThread } from '../../core/history/search-thread.ts';
import { Chats } from '../../live/chat/chats.ts';
import { Terminals } from '../../live/terminal/terminals.ts';
import { BackgroundSync } from '../../live/watch/background-sync.ts';
import { HistoryWatcher } from '../../live/watch/history-watcher.ts';
import { StateWatcher } from '../../live/watch/state-watcher.ts';
import { Preferences } from '../../live/workspace/preferences.ts';
import { Projects } from '../../live/workspace/projects.ts';
import { emptyDeleted } from '../../live/workspace/sessions.ts';
import { Workspaces } from '../../live/workspace/workspaces.ts';
import type { Access } from './access.ts';

/** What routes work with. There is one of each for the server's life. */
export interface Services {
  readonly history: History;
  readonly watcher: HistoryWatcher;
  readonly backgroundSync: BackgroundSync;
  readonly searches: SearchThread;
  readonly states: StateWatcher;
  readonly transcripts: OpenTranscripts;
  readonly workspaces: Workspaces;
  readonly preferences: Preferences;
  readonly projects: Projects;
  readonly chats: Chats;
  readonly terminals: Terminals;
  readonly access: Access;
  /** Ends the server, once the present request is answered. */
  readonly shutDown: () => void;
}

export function startServices(given: Pick<Services, 'history' | 'access' | 'shutDown'>): Services {
  const { history } = given;
  // First, since it may find the library damaged, and nothing must be left running then.
  const workspaces = new Workspaces(history);
  const watcher = new HistoryWatcher(history);
  watcher.changes.listen(() => {
    void emptyDeleted(history, workspaces);
    // No command would find this server again.
    if (watcher.isLibraryMoved && !workspaces.isBusy) given.shutDown();
  });
  const states = new StateWatcher(history, workspaces, watcher.changes);
  const preferences = new Preferences(history);
  const transcripts = new OpenTranscripts(history);
  const catchUp = () => watcher.catchUp(true);
  const chats = new Chats({ history, workspaces, transcripts, catchUp }, watcher.changes);
  const terminals = new Terminals({ history, workspaces, catchUp }, watcher.changes);
  const projects = new Projects(history, workspaces, preferences);
  const searches = new SearchThread(history);
  const backgroundSync = new BackgroundSync(history, watcher.changes);
  return {
    ...given,
    backgroundSync,
    searches,
    transcripts,
    watcher,
    states,
    workspaces,
    preferences,
    projects,
    chats,
    terminals,
  };
}

/** Ends every child process and watch. */
export async function stopServices({
  watcher,
  backgroundSync,
  states,
  searches,
  chats,
  terminals,
}: Services): Promise<void> {
  watcher.close();
  backgroundSync.close();
  states.close();
  searches.close();
  await Promise.all([chats.close(), terminals.close()]);
}
