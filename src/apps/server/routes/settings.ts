import * as z from 'zod';
import { profileLabel, programOf, runsOnTerminal } from '../../../core/agents/profiles.ts';
import { expandHome } from '../../../core/base/places.ts';
import { settingsFile } from '../../../core/base/settings.ts';
import { changeSetting } from '../../../core/history/change-setting.ts';
import { doubtfulRules } from '../../../core/history/organise/exclude-rules.ts';
import { countEvictable } from '../../../core/history/organise/prune.ts';
import { planLibraryMove } from '../../../core/library/location.ts';
import { follow } from '../../../live/changes.ts';
import { watchInstalled } from '../../../live/installed-programs.ts';
import { call, watch } from '../route.ts';

export const settingsRoutes = {
  'settings.watch': watch(z.void(), (_, { history, watcher, caller, signal }) => {
    const agents = watchInstalled(history, caller.env, signal, (profile) => ({
      name: profile.name,
      label: profileLabel(profile),
      isInstalled: programOf(profile, caller.env).file !== undefined,
      hasTerminal: runsOnTerminal(profile),
    }));
    const read = () => ({
      settings: history.settings,
      agents: agents.read(),
      /** Also of the agents that are only read. */
      labels: Object.fromEntries(history.profiles.map((profile) => [profile.name, profileLabel(profile)])),
      file: settingsFile(history.places),
      problem: watcher.settingsProblem,
    });
    return follow([watcher.changes, agents.changes], read, signal);
  }),

  'preferences.watch': watch(z.void(), (_, { preferences, signal }) =>
    follow([preferences.changes], () => preferences.values, signal),
  ),

  'preferences.set': call(
    z
      .object({
        theme: z.enum(['system', 'light', 'dark']),
        historyView: z.enum(['local', 'agent']),
        historyListShare: z.number().min(0).max(1),
        hasSidebar: z.boolean(),
        notifies: z.boolean(),
      })
      .partial(),
    (values, { preferences }) => preferences.set(values),
  ),

  /** How many listed sessions a value of `session.maxSessions` would evict. */
  'settings.countEvictable': call(z.object({ maxSessions: z.int().min(0) }), ({ maxSessions }, { history }) =>
    countEvictable(history, maxSessions),
  ),

  'settings.doubtfulRules': call(z.void(), async (_, { history, watcher }) => {
    await watcher.catchUp();
    return doubtfulRules(history);
  }),

  /** Without a folder, for the default one. Refuses a folder that cannot be used. */
  'settings.planLibraryMove': call(
    z.object({ folder: z.string().optional() }),
    ({ folder }, { history: { places } }) =>
      planLibraryMove(places, folder ? expandHome(folder, places.home) : places.data),
  ),

  /** Without a value, the setting goes back to its default. */
  'settings.change': call(
    z.object({ key: z.array(z.string()).min(1), value: z.unknown().optional() }),
    ({ key, value }, { history, watcher }) => {
      changeSetting(history.places, key, value);
      watcher.reloadSettings();
    },
  ),
};
