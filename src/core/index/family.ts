import type { Catalog } from './catalog.ts';
import type { SessionRow } from './roster.ts';

/** Finds the sessions that came from a session, hidden and evicted ones too. */
export class Families {
  readonly #children = new Map<string | null, SessionRow[]>();

  constructor({ rows, hidden, evicted }: Catalog) {
    for (const row of [...rows, ...hidden, ...evicted]) {
      const siblings = this.#children.get(row.parent);
      if (siblings) siblings.push(row);
      else this.#children.set(row.parent, [row]);
    }
  }

  /** A session, then its subagents and theirs. They are kept, exported and removed together. */
  of(row: SessionRow): SessionRow[] {
    const family = new Set([row]);
    for (const { ref } of family)
      for (const child of this.#children.get(ref) ?? []) if (child.relation === 'subagent') family.add(child);
    return [...family];
  }

  /** Handoffs too. */
  forksOf({ ref }: SessionRow): SessionRow[] {
    return (this.#children.get(ref) ?? []).filter(({ relation }) => relation !== 'subagent');
  }
}
