import { constants } from 'node:os';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

export const exitBy = (signal: (typeof ENDING_SIGNALS)[number]) => (): never =>
  process.exit(128 + constants.signals[signal]);

/** Listeners that turn these signals into an exit. Left alone, they end the process without its `exit` event. */
export const exitsOnSignals = () => ENDING_SIGNALS.map((signal) => [signal, exitBy(signal)] as const);
