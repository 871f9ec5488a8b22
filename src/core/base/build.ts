import path from 'node:path';

/** Set by scripts/bundle.cjs. Absent where the source runs unbundled, as in tests. */
declare const BUILD: { version: string; root: string } | undefined;

const bundled = typeof BUILD === 'undefined' ? undefined : BUILD;

export const VERSION = bundled?.version ?? 'unbundled';

export const PACKAGE_ROOT = path.resolve(__dirname, bundled?.root ?? '../../..');

export const BUNDLE_FOLDER = bundled ? __dirname : path.join(PACKAGE_ROOT, 'dist');

/** The program and first argument that run this same copy of Rethread. */
export const SELF_COMMAND = [process.execPath, path.join(BUNDLE_FOLDER, 'cli.cjs')] as const;

/** The same through the launcher, which outlasts an upgrade. */
export const LAUNCHER_COMMAND = [process.execPath, path.join(PACKAGE_ROOT, 'bin', 'rethread.cjs')] as const;
