import { AwsClient } from 'aws4fetch';
import { codeOf, messageOf, RethreadError } from '../../../base/errors.ts';
import type { AwsCredentials } from './aws-settings.ts';
import { checkSize, objectNames, TransientError, type Transport } from './transport.ts';

export interface Bucket {
  readonly bucket: string;
  /** Without a slash at either end. */
  readonly prefix: string;
  readonly region: string;
  /** Of a store other than Amazon's. */
  readonly endpoint?: string;
}

/** An upload shows no progress, so its time is allowed for at this rate. */
const SLOWEST_BYTES_PER_MS = 20;

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The text of each element of this name. S3's replies are flat enough to need no parser. */
const textsOf = (xml: string, element: string) =>
  [...xml.matchAll(new RegExp(`<${element}>([^<]*)<`, 'g'))].map(([, text]) =>
    text!.replace(/&(\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity),
  );

function urlOf({ bucket, region, endpoint }: Bucket): string {
  if (endpoint) return `${endpoint.replace(/\/+$/, '')}/${bucket}`;
  const host = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  // Amazon's certificate does not cover a host name with further dots.
  return bucket.includes('.') ? `https://${host}/${bucket}` : `https://${bucket}.${host}`;
}

/** A prefix in any S3-compatible store. */
export class S3Transport implements Transport {
  readonly #client: AwsClient;
  readonly #url: string;
  readonly #prefix: string;
  readonly #timeoutMs: number;

  constructor(bucket: Bucket, credentials: AwsCredentials, timeoutMs: number) {
    this.#client = new AwsClient({ ...credentials, service: 's3', region: bucket.region });
    this.#url = urlOf(bucket);
    this.#prefix = bucket.prefix && `${bucket.prefix}/`;
    this.#timeoutMs = timeoutMs;
  }

  async #exchange(method: string, target: string, body?: Uint8Array) {
    const { url, headers } = await this.#client.sign(`${this.#url}/${target}`, { method });
    const stalled = new AbortController();
    const stall = () => stalled.abort(new Error('it did not answer in time'));
    let timer = setTimeout(stall, this.#timeoutMs + (body?.length ?? 0) / SLOWEST_BYTES_PER_MS);
    try {
      const response = await fetch(url, {
        method,
        headers,
        body: body as Uint8Array<ArrayBuffer> | undefined,
        redirect: 'manual',
        signal: stalled.signal,
      });
      const pieces: Uint8Array[] = [];
      let size = 0;
      clearTimeout(timer);
      timer = setTimeout(stall, this.#timeoutMs);
      for await (const piece of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        checkSize(target, (size += piece.length));
        pieces.push(piece);
        timer.refresh();
      }
      return { response, bytes: Buffer.concat(pieces) };
    } catch (error) {
      if (error instanceof RethreadError) throw error;
      const cause = (error instanceof Error && error.cause) || error;
      throw new TransientError(messageOf(cause) || String(codeOf(cause)), { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  /** The reply's body, or undefined if there is no such object. */
  async #request(method: string, target: string, body?: Uint8Array): Promise<Buffer | undefined> {
    const { response, bytes } = await this.#exchange(method, target, body);
    if (response.ok) return bytes;
    const [code, message] = ['Code', 'Message'].map((name) => textsOf(bytes.toString(), name)[0]);
    if (code === 'NoSuchKey' && method !== 'PUT') return undefined;
    const answer = `${message?.replace(/\.$/, '') ?? response.statusText} (${code ?? response.status})`;
    if (response.status >= 500 || [408, 429].includes(response.status) || code === 'RequestTimeout')
      throw new TransientError(answer);
    const region = response.status === 301 && response.headers.get('x-amz-bucket-region');
    const advice = region ? ` Set AWS_REGION to ${region}, and set up sync again.` : '';
    throw new RethreadError('refused', `${this.#url} refused the request: ${answer}.${advice}`);
  }

  async list(folder: string, after?: string): Promise<string[]> {
    const prefix = this.#prefix + (folder && `${folder}/`);
    const query = new URLSearchParams({ 'list-type': '2', delimiter: '/', prefix });
    if (after) query.set('start-after', prefix + after);
    const names = new Set<string>();
    for (;;) {
      const page = String(await this.#request('GET', `?${query.toString()}`));
      if (!page.includes('<ListBucketResult'))
        throw new RethreadError('refused', `${this.#url} does not answer as an S3 store does.`);
      for (const key of [...textsOf(page, 'Key'), ...textsOf(page, 'Prefix')])
        names.add(key.slice(prefix.length).replace(/\/$/, ''));
      const [next] = textsOf(page, 'NextContinuationToken');
      if (!next) return objectNames([...names], after);
      query.set('continuation-token', next);
    }
  }

  get(key: string): Promise<Uint8Array | undefined> {
    return this.#request('GET', this.#prefix + key);
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    await this.#request('PUT', this.#prefix + key, bytes);
  }

  async delete(key: string): Promise<void> {
    await this.#request('DELETE', this.#prefix + key);
  }

  async close(): Promise<void> {}
}
