// What blame has found, before it is put into words.
import type { Call, Claim } from './records.ts';

export interface Evidence {
  /**
   * `lines`: its edits have the lines. `hash`: it ran the command that printed the commit's hash. `subject`: it ran
   * `git commit` with the commit's subject. `plan`: its plan or a task that it gave spelled out that command.
   * `pull-request`: it opened a pull request whose title is the subject of a squash.
   */
  readonly kind: 'lines' | 'hash' | 'subject' | 'plan' | 'pull-request';
  readonly text: string;
}

export interface Finding {
  /** The edit that wrote the most, or else the command. */
  readonly call: Call;
  readonly evidence: readonly Evidence[];
}

/** The lines that one session wrote. */
export class Tally {
  count = 0;
  weight = 0;
  lastTime = 0;
  readonly #edits = new Map<number, { claim: Claim; weight: number }>();

  add(claim: Claim, weight: number): void {
    this.count++;
    this.weight += weight;
    this.lastTime = Math.max(this.lastTime, claim.time);
    this.#edits.set(claim.position, {
      claim,
      weight: weight + (this.#edits.get(claim.position)?.weight ?? 0),
    });
  }

  get mainEdit(): Claim {
    return [...this.#edits.values()].reduce((best, one) => (one.weight > best.weight ? one : best)).claim;
  }
}

/** By source. */
export class Tallies extends Map<number, Tally> {
  add(claim: Claim, weight: number): void {
    const tally = this.get(claim.row.source) ?? new Tally();
    tally.add(claim, weight);
    this.set(claim.row.source, tally);
  }
}
