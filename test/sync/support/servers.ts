// Sync stores that last for one test. Each gives the `place` to set up, the `env` that reaches it, and the `folder` with its bytes.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { AwsClient } from 'aws4fetch';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

const program = (name) => path.join(process.env.RETHREAD_TEST_SERVERS, 'bin', name);
const SPARE_ID = 4242;

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function startProcess(name, args, options) {
  const child = spawn(program(name), args, { stdio: ['ignore', 'ignore', 'pipe'], ...options });
  const closed = once(child, 'exit');
  let said = '';
  child.stderr.on('data', (text) => (said += text));
  const stop = async () => {
    child.kill('SIGKILL');
    await closed;
  };
  onTestFinished(stop);
  return { stop, said: () => said };
}

export async function startFolder() {
  const folder = path.join(scratchFolder(), 'store');
  return { place: folder, env: {}, folder };
}

export async function startMinio() {
  const [home, port] = [scratchFolder(), await freePort()];
  const [accessKeyId, secretAccessKey] = [8, 16].map((length) => randomBytes(length).toString('hex'));
  const endpoint = `http://127.0.0.1:${port}`;
  const { stop } = startProcess(
    'minio',
    ['server', `${home}/data`, '--address', `127.0.0.1:${port}`, '--quiet'],
    {
      env: {
        HOME: home,
        MINIO_ROOT_USER: accessKeyId,
        MINIO_ROOT_PASSWORD: secretAccessKey,
        MINIO_BROWSER: 'off',
        MINIO_UPDATE: 'off',
      },
    },
  );
  const client = new AwsClient({
    accessKeyId,
    secretAccessKey,
    service: 's3',
    region: 'us-east-1',
    retries: 0,
  });
  const makeBucket = () =>
    client.fetch(`${endpoint}/history`, { method: 'PUT' }).then(({ status }) => status, String);
  await expect.poll(makeBucket, { timeout: 60_000 }).toBe(200);
  const env = {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_ENDPOINT_URL: endpoint,
  };
  return { place: 's3://history/laptops', env, folder: `${home}/data/history`, port, stop };
}

/** Serves SFTP and nothing else, to a key made for it. The `ssh` on the PATH that it gives reads only this test's settings. */
export async function startSshd() {
  const [server, client, port] = [scratchFolder(), scratchFolder(), await freePort()];
  const [uid, gid] = process.getuid() === 0 ? [SPARE_ID, SPARE_ID] : [process.getuid(), process.getgid()];
  const publicKey = (file) => {
    execFileSync(program('ssh-keygen'), ['-q', '-t', 'ed25519', '-N', '', '-C', 'test', '-f', file], {
      env: {},
    });
    return fs.readFileSync(`${file}.pub`, 'utf8');
  };
  writeFiles(server, {
    passwd: `tester:x:${uid}:${gid}::${server}:/bin/sh\n`,
    group: `tester:x:${gid}:\n`,
    authorized: publicKey(`${client}/id`),
    config: [
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${server}/host`,
      `AuthorizedKeysFile ${server}/authorized`,
      'PidFile none',
      'StrictModes no',
      'PasswordAuthentication no',
      'KbdInteractiveAuthentication no',
      'PermitUserRC no',
      'PerSourcePenalties no',
      'Subsystem sftp internal-sftp',
      'ForceCommand internal-sftp',
    ].join('\n'),
  });
  writeFiles(client, {
    known: `box ${publicKey(`${server}/host`)}`,
    config: [
      'HostName 127.0.0.1',
      'HostKeyAlias box',
      `Port ${port}`,
      'User tester',
      `IdentityFile ${client}/id`,
      'IdentitiesOnly yes',
      'IdentityAgent none',
      `UserKnownHostsFile ${client}/known`,
      'GlobalKnownHostsFile none',
    ].join('\n'),
    'bin/ssh': `#!/bin/sh\nexec ${program('ssh')} -F ${client}/config "$@"\n`,
  });
  fs.chmodSync(`${client}/bin/ssh`, 0o755);
  for (const file of [server, `${server}/host`]) fs.chownSync(file, uid, gid);
  // The account exists only for this sshd.
  const account = {
    LD_PRELOAD: 'libnss_wrapper.so',
    NSS_WRAPPER_PASSWD: `${server}/passwd`,
    NSS_WRAPPER_GROUP: `${server}/group`,
  };
  const { stop, said } = startProcess('sshd', ['-D', '-e', '-f', `${server}/config`], {
    env: account,
    uid,
    gid,
  });
  await expect.poll(said, { timeout: 30_000 }).toContain('Server listening');
  const env = { PATH: [`${client}/bin`, process.env.PATH].join(path.delimiter) };
  return { place: 'ssh://box/~/rethread', env, folder: `${server}/rethread`, port, stop, client };
}

export const STORES = [
  ['a folder', startFolder],
  ['MinIO', startMinio],
  ['sshd', startSshd],
] as const;

/** Passes connections on to a port of this machine, until told to cut or stall the next ones. */
export async function startFlakyLink(port) {
  const sockets = new Set<net.Socket>();
  const link = {
    port: 0,
    next: [],
    connections: 0,
    cut: () => sockets.forEach((socket) => socket.destroy()),
  };
  const server = net.createServer((near) => {
    const fate = link.next.shift();
    link.connections++;
    sockets.add(near.on('error', () => {}));
    if (fate === 'cut') near.once('data', () => near.destroy());
    if (fate) return;
    const far = net.connect(port, '127.0.0.1').on('error', () => near.destroy());
    sockets.add(far);
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    link.cut();
    server.close();
  });
  return Object.assign(link, { port: server.address().port });
}
