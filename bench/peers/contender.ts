import type { Home } from '../support/home.ts';
import type { Tool } from '../support/report.ts';
import type { Found } from '../support/rethread.ts';

/** A tool, as the sections that compare tools drive it. */
export interface Contender {
  readonly name: Tool;
  /** It then indexes the corpus only once. */
  readonly isSlow?: boolean;
  /** Reads a new home completely, and gives the time that took. */
  index(home: Home): Promise<number>;
  /** For a tool that can answer before it has read everything: the first search in a new home. */
  firstSearch?(home: Home, query: string): Promise<Found>;
  /** Runs `work` with whatever must be running for the calls below. */
  serving<T>(home: Home, work: () => Promise<T>): Promise<T>;
  countSessions(home: Home): Promise<number>;
  search(home: Home, query: string): Promise<Found>;
  /** The ways to make it notice that a file has grown, if a search does not. The quickest counts. */
  readonly updates?: readonly ((home: Home, file: string) => Promise<unknown>)[];
}
