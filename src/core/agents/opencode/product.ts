import path from 'node:path';
import type { Env } from '../../base/places.ts';

/** OpenCode, or a fork that has renamed its folders, files and environment variables. */
export interface Product {
  /** Of its program, its folders and its files. */
  readonly name: string;
  /** What its environment variables start with. */
  readonly prefix: string;
}

export const OPENCODE: Product = { name: 'opencode', prefix: 'OPENCODE' };

/** The same on every system. */
export const dataFolder = ({ name }: Product, env: Env, home: string): string =>
  path.join(env.XDG_DATA_HOME || path.join(home, '.local', 'share'), name);

/** The product adds its name to the path, so `folder` may be given with or without it. */
export const dataFolderEnv = ({ name }: Product, folder: string): Env => ({
  XDG_DATA_HOME: path.resolve(folder, path.basename(folder) === name ? '..' : ''),
});
