// Runs the sections and prints the report. main.ts starts it, with loopback as its only network.
import os from 'node:os';
import { VERSION } from '../src/core/base/build.ts';
import { messageOf } from '../src/core/base/errors.ts';
import { type Bench, createBench, type Section } from './bench.ts';
import { Inputs } from './inputs.ts';
import { isSlow, type Options, type SectionName } from './options.ts';
import { agentsview } from './peers/agentsview.ts';
import { fastResume } from './peers/fast-resume.ts';
import { PEER_VERSIONS, type PeerPrograms } from './peers/install.ts';
import { RETHREAD } from './peers/rethread.ts';
import { browser } from './sections/browser.ts';
import { commands } from './sections/commands.ts';
import { everyCommand, wholeHistory } from './sections/every-command.ts';
import { indexing } from './sections/indexing.ts';
import { largeDatabase, largeFile, shapes } from './sections/large.ts';
import { mcp } from './sections/mcp.ts';
import { picker } from './sections/picker.ts';
import { queries } from './sections/queries.ts';
import { ranking } from './sections/ranking.ts';
import { readers } from './sections/readers.ts';
import { recall } from './sections/recall.ts';
import { scale } from './sections/scale.ts';
import { server } from './sections/server.ts';
import { sync } from './sections/sync.ts';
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
  ranking,
  'every-command': everyCommand,
  workbench,
  'whole-history': wholeHistory,
  shapes,
  'large-file': largeFile,
  'large-database': largeDatabase,
  readers,
  scale,
  sync,
};

function heading({ corpus, runs, quickRuns }: Bench, { options, peers }: Job): string {
  const versions = Object.entries({
    Rethread: VERSION,
    'Node.js': process.versions.node,
    ...(peers && PEER_VERSIONS),
  });
  const memory = `${(os.totalmem() / 2 ** 30).toFixed(0)} GiB`;
  return [
    `- Machine: ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${memory}, ${os.type()} ${os.release()}, load ${os.loadavg()[0]?.toFixed(1)} at the start`,
    `- Versions: ${versions.map((pair) => pair.join(' ')).join(', ')}`,
    `- Corpus: ${corpus.sessions.length} sessions, ${megabytes(corpus.bytes)}, the largest ${megabytes(corpus.largest.bytes)}, ${options.corpus ? 'given' : 'generated'}`,
    `- Seed of what is generated: ${options.seed}`,
    `- Medians of ${runs} for slow work and of ${quickRuns} for quick work`,
  ].join('\n');
}

/** False if it failed. */
async function report(name: SectionName, bench: Bench): Promise<boolean> {
  const [rows, faults]: [Row[], string[]] = [[], []];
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
  console.log(['', title, ...(rows.length > 0 ? [table(rows)] : []), ...faults].join('\n\n').slice(1));
  return faults.length === 0;
}

async function measure(job: Job): Promise<void> {
  const peers = job.peers ? [fastResume(job.peers.fastResume), agentsview(job.peers.agentsview)] : [];
  const { options, scratch } = job;
  const inputs = new Inputs(options, scratch);
  const bench = createBench({
    scratch,
    inputs,
    corpus: inputs.corpus(),
    contenders: [RETHREAD, ...peers],
    runs: options.runs,
    peerLimitMs: options.peerLimit * 1000,
    real: options.home && options.queries ? { home: options.home, queries: options.queries } : undefined,
  });
  console.log(heading(bench, job));
  for (const name of options.only) if (!(await report(name, bench))) process.exitCode = 1;
}

measure(JSON.parse(process.argv[2] ?? '') as Job).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
