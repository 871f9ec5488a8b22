// Where a sync store can be, and how it is reached.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RethreadError } from '../../../base/errors.ts';
import { type Caller, type Env, homeOf, withHome } from '../../../base/places.ts';
import {
  type AwsCredentials,
  awsProfile,
  credentialsInEnvironment,
  credentialsInProfile,
} from './aws-settings.ts';
import { FolderTransport } from './folder.ts';
import { type Bucket, S3Transport } from './s3.ts';
import type { Remote } from './sftp-connection.ts';
import { SftpTransport } from './sftp.ts';
import { isObjectName, type Patience, TransientError, type Transport } from './transport.ts';

interface S3Place extends Bucket {
  readonly kind: 's3';
  readonly profile?: string;
  /** Lasting keys from the variables at set-up, which the hourly service would not otherwise have. */
  readonly credentials?: AwsCredentials;
}

/** Plain data. It may hold credentials, so it is kept only in a private file and shown only by `describePlace`. */
export type Place =
  | { readonly kind: 'folder'; readonly path: string }
  | S3Place
  | ({ readonly kind: 'ssh'; readonly path: string } & Remote);

const PATIENCE: Patience = { timeoutMs: 20_000, backOffMs: [200, 1000, 4000] };
const FORMS = 'Give a folder, s3://BUCKET/PREFIX or ssh://HOST/PATH.';

const notAPlace = (text: string, why = FORMS) =>
  new RethreadError('usage', `Cannot sync to "${text}". ${why}`);

function s3Place(text: string, env: Env): S3Place {
  const [, bucket, prefix = ''] = /^s3:\/\/([\w.-]+)(?:\/+([\w./-]*?)\/*)?$/i.exec(text) ?? [];
  if (!bucket || /\/\/|(?:^|\/)\.+(?:\/|$)/.test(prefix))
    throw notAPlace(
      text,
      'A bucket and its prefix may have letters, digits, ".", "_" and "-", with single slashes between.',
    );
  const profile = env.AWS_PROFILE || undefined;
  const settings = awsProfile(env, profile);
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || settings.endpoint_url;
  if (endpoint && !(/^https?:\/\/[^@?#]+$/.test(endpoint) && URL.canParse(endpoint)))
    throw notAPlace(
      text,
      'AWS_ENDPOINT_URL must be an address that begins with https:// or http://, with no password in it.',
    );
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || settings.region || 'us-east-1';
  if (!/^[\w-]+$/.test(region)) throw notAPlace(text, `"${region}" is not the name of a region.`);
  const credentials = credentialsInEnvironment(env);
  return {
    kind: 's3',
    bucket,
    prefix,
    region,
    endpoint,
    profile,
    credentials: credentials?.sessionToken ? undefined : credentials,
  };
}

function sshPlace(text: string): Place {
  const [, user = '', host, port, folder] =
    /^(?:ssh|sftp):\/\/(\w[\w.@-]*@)?(\w[\w.-]*|\[[\da-f:.]+\])(?::(\d{1,5}))?(\/.+)$/i.exec(text) ?? [];
  if (!host || !folder || /^\/~(?:[^/]|\/*$)/.test(folder))
    throw notAPlace(text, 'Write ssh://HOST/~/FOLDER, or ssh://USER@HOST:PORT/ABSOLUTE/FOLDER.');
  return {
    kind: 'ssh',
    destination: user + host.replace(/[[\]]/g, ''),
    port: port ? Number(port) : undefined,
    path: folder.replace(/^\/~\/+|\/+$/g, ''),
  };
}

export function parsePlace(text: string, { cwd, env }: Caller): Place {
  if (/^s3:/i.test(text)) return s3Place(text, env);
  if (/^(?:ssh|sftp):/i.test(text)) return sshPlace(text);
  // `box:folder` is how scp names a remote folder, and would become a local one of that name.
  if (!text.trim() || /^[\w.@+-]{2,}:/.test(text)) throw notAPlace(text);
  return { kind: 'folder', path: path.resolve(cwd, withHome(text, homeOf(env))) };
}

export function describePlace(place: Place): string {
  if (place.kind === 'folder') return place.path;
  if (place.kind === 's3')
    return `s3://${place.bucket}/${place.prefix}${place.endpoint ? ` at ${place.endpoint}` : ''}`;
  const folder = place.path.startsWith('/') ? place.path : `/~/${place.path}`;
  return `ssh://${place.destination}${place.port ? `:${place.port}` : ''}${folder}`;
}

interface TransportOptions {
  readonly patience?: Patience;
  /** Whether ssh may ask on the terminal, for a password or about a new host. */
  readonly mayAsk?: boolean;
}

function bareTransport(place: Place, env: Env, timeoutMs: number, mayAsk: boolean): Transport {
  if (place.kind === 'folder') return new FolderTransport(place.path);
  if (place.kind === 'ssh') return new SftpTransport(place, { env, timeoutMs, mayAsk });
  const credentials =
    place.credentials ?? credentialsInEnvironment(env) ?? credentialsInProfile(env, place.profile);
  if (!credentials)
    throw new RethreadError(
      'unavailable',
      `${describePlace(place)} needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or keys in ~/.aws/credentials.`,
    );
  return new S3Transport(place, credentials, timeoutMs);
}

/** Connects at the first call, and tries each call again after a transient failure. */
export function openTransport(
  place: Place,
  env: Env,
  { patience = PATIENCE, mayAsk = false }: TransportOptions = {},
): Transport {
  const transport = bareTransport(place, env, patience.timeoutMs, mayAsk);
  let isClosed = false;
  async function retrying<T>(key: string, call: () => Promise<T>): Promise<T> {
    // Keys come from objects in the store too, and must not lead out of it.
    if (key !== '' && !key.split('/').every(isObjectName))
      throw new RethreadError('damaged', `${JSON.stringify(key)} is not the name of a sync object.`);
    for (let tries = 0; !isClosed; tries++) {
      try {
        return await call();
      } catch (cause) {
        if (!(cause instanceof TransientError)) throw cause;
        const wait = patience.backOffMs[tries];
        if (wait === undefined)
          throw new RethreadError('unavailable', `Cannot reach ${describePlace(place)}: ${cause.message}.`, {
            cause,
          });
        await sleep(wait * (0.5 + Math.random()));
      }
    }
    throw new RethreadError('unavailable', `The connection to ${describePlace(place)} was closed.`);
  }
  return {
    list: (folder, after) => retrying(folder, () => transport.list(folder, after)),
    get: (key) => retrying(key, () => transport.get(key)),
    put: (key, bytes) => retrying(key, () => transport.put(key, bytes)),
    delete: (key) => retrying(key, () => transport.delete(key)),
    close() {
      isClosed = true;
      return transport.close();
    },
  };
}
