import { execFile } from 'node:child_process';
import fs from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';
import { BUNDLE_FOLDER, PACKAGE_ROOT } from '../../core/base/build.ts';
import { messageOf } from '../../core/base/errors.ts';
import type { Access } from './access.ts';

const WEB_FOLDER = path.join(BUNDLE_FOLDER, 'web');
const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

let bundling: Promise<unknown> | undefined;

/** Bundles the web app if that has not been done. Another process does it, so that its memory is given back. */
export async function bundlePages(): Promise<void> {
  if (fs.existsSync(WEB_FOLDER)) return;
  const script = path.join(PACKAGE_ROOT, 'scripts', 'bundle-web.cjs');
  await (bundling ??= promisify(execFile)(process.execPath, [script, WEB_FOLDER]).finally(
    () => (bundling = undefined),
  ));
}

const policy = (origin: string, isPanel: boolean) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    // The terminal writes style elements. A style can load nothing from outside, by the lines around this.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    `connect-src ${origin.replace('http', 'ws')}`,
    "base-uri 'none'",
    "form-action 'none'",
    ...(isPanel ? [] : ["frame-ancestors 'none'"]),
  ].join('; ');

/** HTTP carries the app's own files and nothing else. All data goes over the socket. */
export async function servePage(
  request: IncomingMessage,
  response: ServerResponse,
  access: Access,
): Promise<void> {
  const route = request.url?.split('?')[0] ?? '';
  const isPanel = route === access.panelPath;
  const send = (status: number, body: string | Buffer, type = 'text/plain; charset=utf-8') =>
    void response
      .writeHead(status, {
        'content-type': type,
        'content-security-policy': policy(access.origin, isPanel),
        'cross-origin-resource-policy': isPanel ? 'cross-origin' : 'same-origin',
        'cross-origin-opener-policy': 'same-origin',
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'no-referrer',
        'cache-control': 'no-store',
      })
      .end(body);
  if (!access.accepts(request)) return send(403, 'Run "rethread ui" to open Rethread.\n');
  if (request.method !== 'GET' && request.method !== 'HEAD') return send(405, 'Only GET is served.\n');
  try {
    await bundlePages();
    const name = route === '/' || isPanel ? 'index.html' : route.slice(1);
    if (!(await fs.promises.readdir(WEB_FOLDER)).includes(name)) return send(404, 'Not found.\n');
    send(200, await fs.promises.readFile(path.join(WEB_FOLDER, name)), TYPES[path.extname(name)]);
  } catch (error) {
    console.error(messageOf(error));
    send(500, 'The app could not be bundled. See server.log in the library folder.\n');
  }
}
