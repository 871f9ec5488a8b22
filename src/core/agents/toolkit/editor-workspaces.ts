// How VS Code and its forks name files and workspaces. The names may come from another system than this one.
import path from 'node:path';
import { type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { Facts } from '../../session/entries.ts';
import { commentedJson } from './commented-json.ts';
import { StoreScan } from './store-scan.ts';

export type Folders = Pick<Facts, 'cwd' | 'otherFolders'>;

const URI = /^([\w+.-]+):(?:\/\/([^/]*))?([^?#]*)/;
/** Some programs leave out the third slash before a drive. */
const DRIVE_AS_HOST = /^file:\/\/(?=[a-z]:)/i;
const ON_A_DISK = /^(?:file|vscode-remote|vscode-notebook-cell)$/;

/** A URI is stored as text or as its parts. */
function partsOf(uri: unknown): JsonObject {
  if (typeof uri !== 'string') return object(uri);
  const { unescape } = process.getBuiltinModule('node:querystring');
  const [, scheme, authority = '', file = ''] = URI.exec(uri.replace(DRIVE_AS_HOST, 'file:///')) ?? [];
  return { scheme, authority: unescape(authority), path: unescape(file) };
}

/** The path on the machine that has the file, which for a remote workspace is the remote one. */
export function pathOfUri(uri: unknown): string | undefined {
  const { scheme, authority, path: given } = partsOf(uri);
  const file = string(given)?.replace(/(?<=[^:])\/$/, '');
  if (!file || !ON_A_DISK.test(string(scheme) ?? '')) return undefined;
  if (/^\/[a-z]:/i.test(file)) return file.charAt(1).toUpperCase() + file.slice(2).replaceAll('/', '\\');
  const host = scheme === 'file' && string(authority);
  return host ? `//${host}${file}`.replaceAll('/', '\\') : file;
}

/** A dev container's address holds, in hexadecimal, the folder that was opened in it. */
function folderOnHost(uri: unknown): string | undefined {
  const [, hex = ''] = /^dev-container\+([\da-f]+)/i.exec(string(partsOf(uri).authority) ?? '') ?? [];
  const address = Buffer.from(hex, 'hex').toString();
  return string(address.startsWith('{') ? object(parseJson(address)).hostPath : address);
}

export const asFolders = ([cwd, ...others]: readonly string[]): Folders => ({
  cwd,
  otherFolders: others.length > 0 ? others : undefined,
});

/** The folders of a `.code-workspace` file. Where that is out of reach, the folder that held it. */
function foldersOfWorkspaceFile(uri: unknown): string[] {
  const file = pathOfUri(uri);
  if (!file) return [];
  const folder = (file.startsWith('/') ? path.posix : path.win32).dirname(file);
  const isHere = partsOf(uri).scheme === 'file' && path.isAbsolute(file);
  const { folders } = isHere ? commentedJson(new StoreScan(folder), path.basename(file)) : {};
  const listed = objects(folders).flatMap((one) =>
    typeof one.path === 'string' ? path.resolve(folder, one.path) : (pathOfUri(one.uri) ?? []),
  );
  // An unsaved workspace's file lies among the editor's own.
  return listed.length === 0 && file.endsWith('.code-workspace') ? [folder] : listed;
}

/** From the URI of a workspace's one folder, or that of its workspace file. */
export const foldersOf = ({ folder, workspace, configuration }: JsonObject): Folders =>
  asFolders(
    folder
      ? [folderOnHost(folder) ?? [], pathOfUri(folder) ?? []].flat()
      : foldersOfWorkspaceFile(workspace ?? configuration),
  );

/** `scan` is of an editor's `User` folder, and `id` names a folder in its `workspaceStorage`. */
export const workspaceFolders = (scan: StoreScan, id: string): Folders =>
  /^[\w-]+$/.test(id) ? foldersOf(scan.json(`workspaceStorage/${id}/workspace.json`)) : {};
