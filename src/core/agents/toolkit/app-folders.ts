// Where desktop apps, and VS Code with its forks, keep their data on each system.
import path from 'node:path';
import type { Env } from '../../base/places.ts';
import type { Editor, StoreFormat } from '../agent.ts';

/** The folder that holds each Electron app's own, such as `Code` or `Claude`. */
export function appData(env: Env, home: string): string {
  if (process.platform === 'darwin') return path.join(home, 'Library', 'Application Support');
  if (process.platform === 'win32') return env.APPDATA || path.join(home, 'AppData', 'Roaming');
  return env.XDG_CONFIG_HOME || path.join(home, '.config');
}

/** VS Code, or an editor made from it. */
export interface CodeEditor extends Editor {
  /** Its folder in `appData`. */
  readonly folder?: string;
  /** The folder of its remote server, in the home of an SSH host, a container or WSL. */
  readonly server?: string;
  readonly flatpak?: string;
}

const codeEditor = (label: string, program: string, folder: string, server?: string, flatpak?: string) => ({
  label,
  programs: [program],
  folder,
  server,
  flatpak,
});

/** Its program is no launcher: it would start a server. */
const CODE_SERVER: CodeEditor = { label: 'code-server', programs: [] };

/** The builds of VS Code itself, which have its chat. */
export const VS_CODE_BUILDS: readonly CodeEditor[] = [
  codeEditor('VS Code', 'code', 'Code', '.vscode-server', 'com.visualstudio.code'),
  codeEditor('VS Code Insiders', 'code-insiders', 'Code - Insiders', '.vscode-server-insiders'),
  codeEditor('VSCodium', 'codium', 'VSCodium', '.vscodium-server', 'com.vscodium.codium'),
  codeEditor('VSCodium Insiders', 'codium-insiders', 'VSCodium - Insiders'),
  codeEditor('Code - OSS', 'code-oss', 'Code - OSS'),
  CODE_SERVER,
];

export const CURSOR_EDITOR: CodeEditor = codeEditor('Cursor', 'cursor', 'Cursor', '.cursor-server');

/** Every editor in which a VS Code extension may have run. */
export const CODE_EDITORS: readonly CodeEditor[] = [
  ...VS_CODE_BUILDS,
  CURSOR_EDITOR,
  codeEditor('Windsurf', 'windsurf', 'Windsurf', '.windsurf-server'),
  codeEditor('Antigravity', 'antigravity', 'Antigravity', '.antigravity-server'),
  codeEditor('Kiro', 'kiro', 'Kiro', '.kiro-server'),
  codeEditor('Trae', 'trae', 'Trae', '.trae-server'),
  codeEditor('Positron', 'positron', 'Positron', '.positron-server'),
];

/**
 * The `User` folders that these editors may have, which hold `globalStorage` and `workspaceStorage`. Every command tries
 * dozens for each extension, and `path.join` would take longer than asking the disk.
 */
function userFolders(editors: readonly CodeEditor[], env: Env, home: string): string[] {
  const data = appData(env, home);
  const folders = [];
  for (const editor of editors) {
    const { folder, server, flatpak } = editor;
    if (folder) folders.push(`${data}/${folder}/User`);
    if (server) folders.push(`${home}/${server}/data/User`);
    if (flatpak && process.platform === 'linux')
      folders.push(`${home}/.var/app/${flatpak}/config/${folder}/User`);
    if (editor === CODE_SERVER)
      folders.push(`${env.XDG_DATA_HOME || `${home}/.local/share`}/code-server/User`);
  }
  return folders;
}

/** The roots of a format that lies at `below` in the `User` folder of these editors. The first editor's is the usual one. */
export function inEditors(
  editors: readonly CodeEditor[],
  below = '',
): Required<Pick<StoreFormat, 'root' | 'otherRoots'>> {
  const roots = (env: Env, home: string) =>
    userFolders(editors, env, home).map((user) => (below ? `${user}/${below}` : user));
  return { root: (env, home) => roots(env, home)[0]!, otherRoots: (env, home) => roots(env, home).slice(1) };
}

/** The editor whose data holds a store, on this machine or on another. */
export function editorHolding(root: string): CodeEditor | undefined {
  const [, name] = /^.*[\\/](?!data[\\/]User)([^\\/]+)[\\/](?:data[\\/])?User(?:$|[\\/])/.exec(root) ?? [];
  if (name === undefined) return undefined;
  return CODE_EDITORS.find(({ folder, server, label }) => [folder, server, label].includes(name));
}

/** Where Xcode has the agents that it runs keep their stores. */
export const xcodeAssistant = (home: string): string =>
  path.join(home, 'Library', 'Developer', 'Xcode', 'CodingAssistant');

export const XCODE: Editor = { label: 'Xcode', programs: ['xed'] };

export const isInXcode = (root: string): boolean => root.includes('/Xcode/CodingAssistant/');
