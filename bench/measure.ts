// Runs the sections and prints the report. main.ts starts it, with loopback as its only network.
import os from 'node:os';
import { VERSION } from '../src/core/base/build.ts';
import { messageOf } from '../src/core/base/errors.ts';
import { type Bench, createBench, type Section } from './bench.ts';
import { type Corpus, sizeOf } from './corpus/corpus.ts';
import { Inputs } from './inputs.ts';
import { isSlow, type Options, type SectionName } from './options.ts';
import { agentsview } from './peers/agentsview.ts';
import { fastResume } from './peers/fast-resume.ts';
import { PEER_VERSIONS, type PeerPrograms } from './peers/install.ts';
import { RETHREAD } from './peers/rethread.ts';
import { browser } from './sections/browser.ts';
import { commands } from './sections/commands.ts';
import { everyCommand, wholeHistory } from './sections/every-command.ts';
import { features } from './sections/features.ts';
import { indexing } from './sections/indexing.ts';
import { largeDatabase, largeFile, largeFileOf } from './sections/large.ts';
import { mcp } from './sections/mcp.ts';
import { picker } from './sections/picker.ts';
import { queries } from './sections/queries.ts';
import { ranking } from './sections/ranking.ts';
import { readers } from './sections/readers.ts';
import { recall } from './sections/recall.ts';
import { scale, whileIndexing } from './sections/scale.ts';
import { server } from './sections/server.ts';
import { manyShortSessions, sync, syncAtScale } from './sections/sync.ts';
import { workbench } from './sections/workbench.ts';
import { duration, megabytes, type Row, table } from './support/report.ts';

export interface Job {
  readonly scratch: string;
  readonly options: Options;
  readonly peers?: PeerPrograms;
}

const SECTIONS: Record<SectionName, Section> = {
  indexing,
  recall,
  queries,
  commands,
  picker,
  browser,
  server,
  mcp,
  features,
  ranking,
  'every-command': everyCommand,
  workbench,
  'whole-history': wholeHistory,
  'large-file': largeFile,
  'large-database': largeDatabase,
  readers,
  scale,
  'features-generated': features,
  'features-scale': (bench) => features(bench.tenTimes()),
  'while-indexing': whileIndexing,
  sync,
  'sync-scale': syncAtScale,
};

const tenTimes = (bench: Bench) => bench.tenTimes().corpus;

/** For the sections that do not measure the bench's own corpus. Null for those that write their input as they go. */
const CORPORA: Partial<Record<SectionName, ((bench: Bench) => Corpus) | null>> = {
  ranking: null,
  readers: null,
  'large-database': null,
  'large-file': largeFileOf,
  scale: tenTimes,
  'features-scale': tenTimes,
  'while-indexing': tenTimes,
  'sync-scale': manyShortSessions,
};

/** Makes the section's input if need be, and says what it is. */
function inputOf(name: SectionName, bench: Bench): string[] {
  if (CORPORA[name] === null) return [];
  const corpus = CORPORA[name]?.(bench) ?? bench.corpus;
  const kind = corpus.isReal ? 'Real history' : 'Generated';
  return [
    `${kind}: ${sizeOf(corpus)}, ${megabytes(corpus.bytes)}, the largest ${megabytes(corpus.largest.bytes)}.`,
  ];
}

function heading({ runs, quickRuns }: Bench, { options, peers }: Job): string {
  const versions = Object.entries({
    Rethread: VERSION,
    'Node.js': process.versions.node,
    ...(peers && PEER_VERSIONS),
  });
  const memory = `${(os.totalmem() / 2 ** 30).toFixed(0)} GiB`;
  return [
    `- Machine: ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${memory}, ${os.type()} ${os.release()}, load ${os.loadavg()[0]?.toFixed(1)} at the start`,
    `- Versions: ${versions.map((pair) => pair.join(' ')).join(', ')}`,
    `- Seed of what is generated: ${options.seed}`,
    `- Medians of ${runs} for slow work and of ${quickRuns} for quick work`,
  ].join('\n');
}

/** False if it failed. */
async function report(name: SectionName, bench: Bench): Promise<boolean> {
  const [rows, faults]: [Row[], string[]] = [[], []];
  const input = inputOf(name, bench);
  const start = performance.now();
  try {
    for await (const row of SECTIONS[name](bench)) {
      rows.push(row);
      if (isSlow(name)) console.error(`${row[0]}: ${Object.values(row[1]).join('; ')}`);
    }
  } catch (error) {
    faults.push(`**FAILED:** ${messageOf(error)}`);
  }
  const title = `### ${name} (took ${duration(performance.now() - start)})`;
  console.log(
    ['', title, ...input, ...(rows.length > 0 ? [table(rows)] : []), ...faults].join('\n\n').slice(1),
  );
  return faults.length === 0;
}

async function measure(job: Job): Promise<void> {
  const peers = job.peers ? [fastResume(job.peers.fastResume), agentsview(job.peers.agentsview)] : [];
  const { options, scratch } = job;
  const inputs = new Inputs(options, scratch);
  const { home: homes, queries: queryFile } = options;
  const setting = {
    scratch,
    inputs,
    contenders: [RETHREAD, ...peers],
    runs: options.runs,
    peerLimitMs: options.peerLimit * 1000,
    labelled: homes?.[0] && queryFile ? { home: homes[0], queries: queryFile } : undefined,
  };
  const generated = createBench(setting, () => inputs.corpus());
  const main = homes ? createBench(setting, () => inputs.real(homes)) : generated;
  if (!options.prepare) console.log(heading(main, job));
  for (const name of options.only) {
    const bench = isSlow(name) ? generated : main;
    if (options.prepare) console.log(`${name}: ${inputOf(name, bench)[0] ?? 'nothing to make'}`);
    else if (!(await report(name, bench))) process.exitCode = 1;
  }
}

measure(JSON.parse(process.argv[2] ?? '') as Job).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
