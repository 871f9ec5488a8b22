import fc from 'fast-check';

const { FAULTS_SIZE, FAULTS_SEED = '1' } = process.env;
if (FAULTS_SIZE !== 'quick' && FAULTS_SIZE !== 'full')
  throw new Error('Start these trials with "npm run test:faults", which isolates them.');

export const SEED = Number(FAULTS_SEED);

export const sized = (quick, full) => (FAULTS_SIZE === 'full' ? full : quick);

/** The same values for the same seed, with no leaning to small ones. */
export const sample = (arbitrary, count) =>
  count === 0 ? [] : fc.sample(arbitrary, { seed: SEED, numRuns: count, unbiased: true });

/** Prints what docs/reliability.md quotes. */
export const report = (trial, figures) =>
  process.stdout.write(`\n[figures] ${trial}: ${JSON.stringify(figures)}\n`);
