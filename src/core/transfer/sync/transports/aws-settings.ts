// The variables and files that Amazon's own tools read.
import fs from 'node:fs';
import path from 'node:path';
import { type Env, homeOf } from '../../../base/places.ts';

export interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

function sectionOf(file: string, names: readonly string[]): Record<string, string> {
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const section =
    text.split(/^\s*\[/m).find((part) => names.some((name) => part.startsWith(`${name}]`))) ?? '';
  return Object.fromEntries(
    [...section.matchAll(/^(\w+)[ \t]*=[ \t]*(\S+)/gm)].map(([, name, value]) => [name!, value!]),
  );
}

/** A profile's settings, from `~/.aws/config` and `~/.aws/credentials`. */
export function awsProfile(env: Env, name = 'default'): Record<string, string | undefined> {
  const usual = (file: string) => path.join(homeOf(env), '.aws', file);
  return {
    ...sectionOf(env.AWS_CONFIG_FILE || usual('config'), [`profile ${name}`, name]),
    ...sectionOf(env.AWS_SHARED_CREDENTIALS_FILE || usual('credentials'), [name]),
  };
}

const credentialsFrom = (accessKeyId?: string, secretAccessKey?: string, sessionToken?: string) =>
  accessKeyId && secretAccessKey
    ? { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) }
    : undefined;

export const credentialsInEnvironment = (env: Env): AwsCredentials | undefined =>
  credentialsFrom(env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN);

export function credentialsInProfile(env: Env, name?: string): AwsCredentials | undefined {
  const profile = awsProfile(env, name);
  return credentialsFrom(profile.aws_access_key_id, profile.aws_secret_access_key, profile.aws_session_token);
}
