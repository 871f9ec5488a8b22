import { findAgent } from '../../../core/agents/agents.ts';
import { diagnose, type ProfileReport } from '../../../core/history/diagnosis.ts';
import { verifyOriginals } from '../../../core/history/verify.ts';
import { serviceState } from '../../../core/service/service.ts';
import { counted } from '../../../core/session/labels.ts';
import { pathLine, plainLine } from '../../terminal/text.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, style, withProgress } from '../output.ts';
import { serviceOffer } from '../service-offer.ts';

const SERVICE_STATES = {
  installed: 'keeps originals every hour',
  stale: 'has stopped running; run "rethread service install" again',
  absent: 'not installed',
  unsupported: 'needs systemd or launchd; have a scheduler run "rethread refresh" instead',
};

function profileLines(
  { name, label, program, stores, deletesAfterDays }: ProfileReport,
  home: string,
): string[] {
  const storeLines = stores.map(({ root, exists, sessions, gone }) => {
    const found = exists || sessions > 0 ? counted(sessions, 'session') : 'not there';
    return `  ${pathLine(root, home)}: ${found}${gone > 0 ? `, ${gone} of them now only in Rethread` : ''}`;
  });
  const deletes = deletesAfterDays && stores.some(({ sessions }) => sessions > 0);
  const agent = findAgent(name);
  // An editor has no program to look for, so it may well be installed.
  const lacking = agent && !agent.programs ? 'history only' : 'not installed';
  return [
    `${style.bold(`${label} (${name})`)}  ${program ? style.good(`installed: ${pathLine(program, home)}`) : style.dim(lacking)}`,
    ...storeLines,
    ...(deletes
      ? [
          style.dim(
            `  Its latest release deletes sessions after ${deletesAfterDays} days by default. Rethread keeps those that it has seen.`,
          ),
        ]
      : []),
  ];
}

function agentLines(profiles: readonly ProfileReport[], home: string): string[] {
  const absent = profiles.filter(({ isAbsent }) => isAbsent).map(({ label }) => label);
  return [
    ...profiles.flatMap((profile) => (profile.isAbsent ? [] : profileLines(profile, home))),
    ...(absent.length > 0
      ? [style.dim(`Not found: ${absent.join(', ')}. "rethread doctor --json" has their usual folders.`)]
      : []),
  ];
}

export function doctor(options: ReadingOptions & { verify?: boolean }): Promise<void> {
  return withHistory({ refresh: false }, async (history) => {
    const { refresher, places } = history;
    const problems =
      options.refresh === false
        ? []
        : (await withProgress((onProgress) => refresher.catchUp({ onProgress }))).problems;
    const service = serviceState(history.env);
    const verified = options.verify ? await verifyOriginals(history) : undefined;
    if (verified?.damaged.some(({ outcome }) => outcome !== 'copied again')) process.exitCode = 1;
    const report = {
      ...diagnose(history),
      cache: places.cache,
      service,
      problems,
      verified,
      complete: refresher.isComplete,
    };
    if (options.json) return printJson(report);
    const section = (title: string, lines: readonly string[]) =>
      lines.length > 0 ? ['', style.warning(title), ...lines.map((line) => `  ${plainLine(line)}`)] : [];
    const lines = [
      `Settings  ${pathLine(report.settingsFile, places.home)}`,
      `Library   ${pathLine(report.library, places.home)}${report.complete ? '' : '  (still copying and indexing)'}`,
      `Cache     ${pathLine(places.cache, places.home)}`,
      `Service   ${SERVICE_STATES[service]}`,
      ...(service === 'absent' ? ['', serviceOffer()] : []),
      '',
      ...agentLines(report.profiles, places.home),
      ...section(
        'The library is not where the settings say',
        report.storePathProblem ? [report.storePathProblem] : [],
      ),
      ...section(
        'Could not be read',
        problems.map(({ where, message }) => `${where}: ${message}`),
      ),
      ...section(
        'Damaged records, skipped (the rest of each session is there)',
        report.damaged.map(
          ({ ref, file, records }) =>
            `${ref ?? 'unlisted'}: ${counted(records, 'record')} in ${pathLine(file, places.home)}`,
        ),
      ),
      ...section('Settings to check', report.doubtfulRules),
      ...section(
        'Unknown kinds of record, kept but not shown (a newer Rethread may read them)',
        report.unknownKinds.map(
          ({ agent, kind, records, sessions }) =>
            `${agent}: ${kind}, ${counted(records, 'record')} in ${counted(sessions, 'session')}`,
        ),
      ),
      ...section(
        'Kept before their folder was excluded, and now hidden ("rethread prune" deletes them)',
        report.hidden,
      ),
      ...section(
        'Other libraries. To merge one: point session.storePath at it, "export --all --full", point it back, "import"',
        report.leftBehind,
      ),
      ...section(
        'Damaged library databases, set aside. A backup took their place, so the last marks before each may be missing. Remove them when you no longer need them',
        report.setAside,
      ),
      ...section(
        'Damaged originals',
        verified?.damaged.map(({ ref, file, outcome }) => `${ref ?? file}: ${outcome}`) ?? [],
      ),
      ...(verified ? ['', `Checked the originals of ${counted(verified.checked, 'source')}.`] : []),
      ...(problems.length + report.damaged.length + (verified?.damaged.length ?? 0) === 0
        ? ['', style.good('No damage found.')]
        : []),
    ];
    print(lines.join('\n'));
  });
}
