import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { describePlace, openTransport, parsePlace } from '../../src/core/transfer/sync/transports/places.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { startFlakyLink, startFolder, startMinio, startSshd, STORES } from './support/servers.ts';

const patience = { timeoutMs: 5000, backOffMs: [10, 10, 10] };

function open({ place, env }, home = scratchFolder()) {
  const caller = { cwd: home, env: { HOME: home, ...env } };
  const transport = openTransport(parsePlace(place, caller), caller.env, { patience });
  onTestFinished(() => transport.close());
  return transport;
}

describe.each(STORES)('%s', (_, start) => {
  test('keeps, replaces, lists and deletes objects', async () => {
    const store = open(await start());
    expect([await store.list(''), await store.list('a/log'), await store.get('a/log/1')]).toEqual([
      [],
      [],
      undefined,
    ]);
    const objects = Object.entries({
      'a/log/1': 0,
      'a/log/2': 32_768,
      'a/data/x': 3_000_001,
      'a-b/log/1': 5,
    }).map(([key, size]) => [key, randomBytes(size)] as const);
    await Promise.all(objects.map(([key, bytes]) => store.put(key, bytes)));
    for (const [key, bytes] of objects) expect(bytes.equals(await store.get(key)), key).toBe(true);
    expect(await store.list('')).toEqual(['a', 'a-b']);
    expect(await store.list('a')).toEqual(['data', 'log']);
    expect(await store.list('a/log', '1')).toEqual(['2']);

    await store.put('a/log/2', Buffer.from('new'));
    expect(String(await store.get('a/log/2'))).toBe('new');
    await store.delete('a/log/1');
    await store.delete('a/log/1');
    expect(await store.list('a/log')).toEqual(['2']);
    await expect(store.get('a/../../id')).rejects.toThrow('not the name of a sync object');
  });

  test('lists more than a page', async () => {
    const store = open(await start());
    const names = Array.from({ length: 1010 }, (_, at) => String(at).padStart(4, '0'));
    for (let at = 0; at < names.length; at += 10)
      await Promise.all(names.slice(at, at + 10).map((name) => store.put(`log/${name}`, Buffer.of(1))));
    expect(await store.list('log')).toEqual(names);
    expect(await store.list('log', '0004')).toEqual(names.slice(5));
  });
});

test.each([
  ['a folder', startFolder],
  ['SFTP', startSshd],
])('in %s, deleting an object that was never finished removes its draft', async (_, start) => {
  const server = await start();
  const store = open(server);
  await store.put('a/data/whole', Buffer.of(1));
  writeFiles(server.folder, { 'a/data/.cut.1234': 'half', 'a/data/.other.1234': 'half' });
  await store.delete('a/data/cut');
  expect(fs.readdirSync(`${server.folder}/a/data`).sort()).toEqual(['.other.1234', 'whole']);
});

test.each([
  [
    'MinIO',
    startMinio,
    (store, port) => ({ ...store, env: { ...store.env, AWS_ENDPOINT_URL: `http://127.0.0.1:${port}` } }),
  ],
  ['sshd', startSshd, (store, port) => ({ ...store, place: `ssh://box:${port}/~/rethread` })],
])(
  'a connection to %s that is cut or stalls is made again, until patience ends',
  async (_, start, through) => {
    const server = await start();
    const link = await startFlakyLink(server.port);
    const store = open(through(server, link.port));
    link.next.push('cut', 'stall');
    await store.put('a', Buffer.from('kept'));
    expect(link.next).toEqual([]);
    link.cut();
    expect(String(await store.get('a'))).toBe('kept');
    await server.stop();
    link.cut();
    await expect(store.get('a')).rejects.toThrow(/^Cannot reach (s3|ssh):/);
  },
);

test('S3 names wrong keys, a missing bucket and missing keys, and reads a profile', async () => {
  const { place, env } = await startMinio();
  await expect(open({ place, env: { ...env, AWS_SECRET_ACCESS_KEY: 'wrong' } }).list('')).rejects.toThrow(
    'SignatureDoesNotMatch',
  );
  await expect(open({ place: 's3://other', env }).get('a')).rejects.toThrow('NoSuchBucket');
  expect(() => open({ place, env: { AWS_ENDPOINT_URL: env.AWS_ENDPOINT_URL } })).toThrow(
    'needs AWS_ACCESS_KEY_ID',
  );
  const home = writeFiles(scratchFolder(), {
    '.aws/config': `[default]\r\nregion = eu-west-1\r\n[profile home]\r\nendpoint_url = ${env.AWS_ENDPOINT_URL}\r\n`,
    '.aws/credentials': `[home]\naws_access_key_id=${env.AWS_ACCESS_KEY_ID}\naws_secret_access_key = ${env.AWS_SECRET_ACCESS_KEY}\n`,
  });
  expect(await open({ place, env: { AWS_PROFILE: 'home' } }, home).list('')).toEqual([]);
});

test('SSH names a folder that is not ours, and an unknown host without asking about it', async () => {
  const server = await startSshd();
  fs.mkdirSync(server.folder, { mode: 0o555 });
  await expect(open(server).put('a', Buffer.of(1))).rejects.toThrow('Permission denied');
  fs.writeFileSync(`${server.client}/known`, '');
  await expect(open(server).list('')).rejects.toThrow('Host key verification failed');
});

test('a folder hides what other programs put in it, and is not made on a disk that is away', async () => {
  const store = await startFolder();
  writeFiles(store.folder, { 'log/1': '', 'log/1 (conflicted copy)': '', 'log/.syncthing.2.tmp': '' });
  expect(await open(store).list('log')).toEqual(['1']);
  const away = open({ place: `${store.folder}/disk/rethread`, env: {} });
  await expect(away.list('')).rejects.toThrow('Is its disk mounted?');
  await expect(away.put('a', Buffer.of(1))).rejects.toThrow('Is its disk mounted?');
});

test('a place is read as it is written, or refused', () => {
  const home = scratchFolder();
  const read = (text) => describePlace(parsePlace(text, { cwd: '/work', env: { HOME: home } }));
  expect(['~/Dropbox/r', 'r', 's3://b/a/c/', 'ssh://me@box:22/srv/r/', 'sftp://box/~/r'].map(read)).toEqual([
    `${home}/Dropbox/r`,
    '/work/r',
    's3://b/a/c',
    'ssh://me@box:22/srv/r',
    'ssh://box/~/r',
  ]);
  for (const text of [
    '',
    'box:r',
    'https://example.com/r',
    's3://',
    's3://b/../c',
    'ssh://box',
    'ssh://box/~',
    'ssh://-oProxyCommand=x/r',
  ])
    expect(() => read(text), text).toThrow('Cannot sync to');
});
