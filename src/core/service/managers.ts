// What each service manager needs in order to run a command every hour. These functions only describe.
import type { Env } from '../base/places.ts';
import { LAUNCHD_LABEL as LABEL, launchdFile, SYSTEMD_UNIT as UNIT, systemdFile } from './status.ts';

export interface Job {
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export interface Manager {
  readonly program: string;
  /** Contents by path. The first names the command. */
  files(job: Job, env: Env): [file: string, text: string][];
  /** Each is the arguments of one run of its program. */
  readonly start: (file: string) => string[][];
  readonly stop: (file: string) => string[][];
  /** For after the files are removed. */
  readonly forget: string[][];
  /** The paths of the programs that an installed file runs. */
  programsIn(text: string): string[];
}

/** A JSON string is a quoted word of a unit, once specifiers are escaped. */
const unitWord = (text: string) => JSON.stringify(text).replaceAll('%', '%%');

const systemd: Manager = {
  program: 'systemctl',
  files({ command: [program = '', ...args], env: variables }, env) {
    const words = [program, ...args.map((arg) => arg.replaceAll('$', () => '$$'))];
    const service = `[Unit]
Description=Rethread keeps the coding agents' sessions

[Service]
Type=oneshot
ExecStart=${words.map(unitWord).join(' ')}
${Object.entries(variables)
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`)
  .join('\n')}
Nice=10
IOSchedulingClass=idle
`;
    const timer = `[Unit]
Description=Rethread keeps the coding agents' sessions every hour

[Timer]
OnCalendar=hourly
Persistent=true

[Install]
WantedBy=timers.target
`;
    return [
      [systemdFile(env, 'service'), service],
      [systemdFile(env, 'timer'), timer],
    ];
  },
  start: () => [
    ['--user', 'daemon-reload'],
    ['--user', 'enable', '--now', `${UNIT}.timer`],
  ],
  stop: () => [['--user', 'disable', '--now', `${UNIT}.timer`]],
  forget: [['--user', 'daemon-reload']],
  programsIn: (text) =>
    (/^ExecStart=.*/m.exec(text)?.[0].match(/(?<=")\/(?:[^"\\]|\\.)*/g) ?? []).map((word) =>
      word.replace(/\\(.)|([%$])\2/g, '$1$2'),
    ),
};

const xmlText = (text: string) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const domain = () => `gui/${process.getuid?.()}`;

const launchd: Manager = {
  program: 'launchctl',
  files({ command, env: variables }, env) {
    const entries = Object.entries(variables).map(
      ([name, value]) => `<key>${name}</key><string>${xmlText(value)}</string>`,
    );
    // Unlike `StartInterval`, a calendar interval that passed during sleep runs on waking.
    const plist = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${LABEL}</string>
  <key>ProgramArguments</key>
  <array>${command.map((word) => `<string>${xmlText(word)}</string>`).join('')}</array>
  <key>EnvironmentVariables</key>
  <dict>${entries.join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>StartCalendarInterval</key><dict><key>Minute</key><integer>0</integer></dict>
  <key>ProcessType</key><string>Background</string>
</dict>
</plist>
`;
    return [[launchdFile(env), plist]];
  },
  start: (file) => [['bootstrap', domain(), file]],
  stop: (file) => [['bootout', domain(), file]],
  forget: [],
  programsIn: (text) =>
    (/<array>.*/.exec(text)?.[0].match(/(?<=<string>)\/[^<]*/g) ?? []).map((word) =>
      word.replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code))),
    ),
};

export const MANAGERS: readonly Manager[] = [launchd, systemd];
