import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { Client } from '../../../src/apps/client/client.ts';
import { findServer } from '../../../src/apps/client/find-server.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { serverIn } from '../../support/server.ts';

const LIBRARY = '.local/share/rethread';

async function started(env = {}) {
  const home = scratchHome();
  const server = serverIn(home, { env });
  const client = await server.connect();
  const address = server.address();
  const socket = (headers = {}) => new WebSocket(`ws://127.0.0.1:${address.port}/api`, { headers });
  const get = async (route, headers = {}) => {
    const [response] = await once(
      http.get({ host: '127.0.0.1', port: address.port, path: route, headers }),
      'response',
    );
    return response.resume();
  };
  return { home, server, client, address, socket, get };
}

test('another origin, port or host name gets neither the page nor the socket, even with the secret', async () => {
  const { address, socket, get } = await started();
  const { port } = address;
  for (const headers of [
    { origin: 'https://site.example' },
    { origin: `http://127.0.0.1:${port + 1}` },
    { origin: 'null' },
    { host: `rebound.example:${port}` },
    { host: `rebound.example:${port}`, origin: `http://rebound.example:${port}` },
  ]) {
    expect((await get('/', headers)).statusCode, JSON.stringify(headers)).toBe(403);
    await expect(Client.connect(socket(headers), address)).rejects.toThrow();
  }
  (await Client.connect(socket({ origin: `http://127.0.0.1:${port}` }), address)).close();
});

test('a socket without the secret is closed with no answer', async () => {
  const { socket } = await started();
  for (const first of [
    { secret: 'guess' },
    { secret: '' },
    { ticket: '' },
    { id: 1, name: 'server.status' },
    null,
  ]) {
    const [stranger, heard] = [socket(), [] as unknown[]];
    stranger.on('message', (data) => heard.push(data));
    await once(stranger, 'open');
    stranger.send(JSON.stringify(first));
    stranger.send(JSON.stringify({ id: 2, name: 'server.status' }));
    expect([(await once(stranger, 'close'))[0], heard]).toEqual([4403, []]);
  }
});

test('a socket may send little until it has shown the secret, and then much', async () => {
  const { address, client, socket } = await started();
  const stranger = socket().on('error', () => undefined);
  await once(stranger, 'open');
  stranger.send(JSON.stringify({ padding: 'x'.repeat(2_000_000), secret: address.secret }));
  const heard = await new Promise((resolve) =>
    stranger.on('message', resolve).on('close', () => resolve(null)),
  );
  expect(heard).toBeNull();
  expect(await client.call('history.list', { limit: 1, within: 'x'.repeat(2_000_000) })).toEqual([]);
});

test('a link works once, for the folder of the command that asked', async () => {
  const { home, client, socket } = await started();
  const ticket = new URL(await client.call('server.link', {})).hash.slice(1);
  const page = await Client.connect(socket(), { ticket });
  expect((await page.call('server.caller')).cwd).toBe(home);
  await expect(Client.connect(socket(), { ticket })).rejects.toThrow('has been used');
});

test('HTTP serves only the app, under a strict policy, with no cookie', async () => {
  const { client, get } = await started();
  const { statusCode, headers } = await get('/');
  expect([statusCode, headers['set-cookie']]).toEqual([200, undefined]);
  expect(headers['content-security-policy']).toMatch(
    /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );
  for (const route of ['/../cli.cjs', '/%2e%2e/cli.cjs', '/api', '/panel-guess'])
    expect((await get(route)).statusCode, route).toBe(404);

  const panel = await get(new URL(await client.call('server.link', { framed: true })).pathname);
  expect(panel.statusCode).toBe(200);
  expect(panel.headers['content-security-policy']).not.toContain('frame-ancestors');
});

test('the secret is in a private file, and the caller’s environment is in none', async () => {
  const { home, client } = await started({ SOME_API_KEY: 'not-for-the-disk' });
  await client.call('server.link', {});
  await client.call('tab.open', { worktree: home, kind: 'chat' });
  expect(fs.statSync(path.join(home, LIBRARY, 'server.json')).mode & 0o777).toBe(0o600);
  const files = fs
    .readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile());
  expect(
    files.filter((file) =>
      fs.readFileSync(path.join(file.parentPath, file.name)).includes('not-for-the-disk'),
    ),
  ).toEqual([]);
});

test('a program that has taken a dead server’s port is not told the environment', async () => {
  const impostor = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => impostor.close());
  await once(impostor, 'listening');
  const heard: unknown[] = [];
  impostor.on('connection', (socket) =>
    socket.on('message', (data: Buffer) => {
      heard.push(JSON.parse(data.toString()));
      socket.send(JSON.stringify({ secret: 'stale', proof: 'a guess' }));
    }),
  );
  const home = writeFiles(scratchHome(), {
    [`${LIBRARY}/server.json`]: { pid: 1, port: impostor.address().port, secret: 'stale', proof: 'unknown' },
  });
  expect(await findServer({ cwd: home, env: { HOME: home, KEY: 'private' } })).toBeUndefined();
  expect(heard).toEqual([{ secret: 'stale' }]);
});

test('bad input gets an error that names the field, and the connection goes on', async () => {
  const { client } = await started();
  await expect(client.call('tab.open', { kind: 'window', worktree: '/' })).rejects.toThrow(
    'The kind is not valid.',
  );
  await expect(client.call('constructor')).rejects.toThrow('has no "constructor"');
  expect((await client.call('server.status')).tabs).toEqual([]);
});
