import type { SearchIndex } from '../index/search-index.ts';
import type { Term } from '../query/term.ts';
import type { Field } from '../text/passages.ts';

/** The chunks of one source in which the index has a term. */
export interface Presence {
  /** With the strength of the match, from 0 to 1. */
  readonly conversation: Map<number, number>;
  /** Rows of the `work` table. For a phrase these only may hold it. */
  readonly work: number[];
  /** Whether it stands as typed, rather than as a prefix or in another form. */
  exactInConversation: boolean;
}

/** A word in more chunks than this says little, so it is not worth scoring each of them. */
const SCORED_LIMIT = 1200;
const UNSCORED = 0.5;

export const chunkOfWork = (row: number): number => Math.floor(row / 2);
export const fieldOfWork = (row: number): Field => (row % 2 === 0 ? 'tool' : 'reasoning');

/** Asks the full-text tables, within the fields that a query searches. */
export class Lookup {
  readonly #index: SearchIndex;
  readonly #owners: ReadonlyMap<number, number>;
  readonly #fields: ReadonlySet<Field>;

  constructor(index: SearchIndex, owners: ReadonlyMap<number, number>, fields: ReadonlySet<Field>) {
    this.#index = index;
    this.#owners = owners;
    this.#fields = fields;
  }

  sourceOf(chunk: number): number {
    return this.#owners.get(chunk) ?? 0;
  }

  #inColumns(expression: string): string | undefined {
    const columns = (['prompt', 'reply'] as const).filter((field) => this.#fields.has(field));
    return columns.length === 2 ? expression : columns[0] && `${columns[0]} : (${expression})`;
  }

  conversationChunks(expression: string): number[] {
    const match = this.#inColumns(expression);
    return match ? this.#index.db.json('SELECT json_group_array(rowid) FROM conversation(?)', match) : [];
  }

  workRows(expression: string): number[] {
    if (!this.#fields.has('tool') && !this.#fields.has('reasoning')) return [];
    const rows = this.#index.db.json<number[]>('SELECT json_group_array(rowid) FROM work(?)', expression);
    return rows.filter((row) => this.#fields.has(fieldOfWork(row)));
  }

  #strengths(expression: string): Map<number, number> {
    const sql = `WITH scored AS MATERIALIZED (SELECT rowid AS id, -bm25(conversation, 2, 1) AS score FROM conversation(?))
      SELECT json_group_array(json_array(id, round(score / (SELECT max(score) FROM scored), 3))) FROM scored`;
    return new Map(this.#index.db.json<[number, number][]>(sql, this.#inColumns(expression) ?? expression));
  }

  /** By source. */
  presences(term: Term): Map<number, Presence> {
    const found = new Map<number, Presence>();
    const presenceOf = (chunk: number) => {
      const source = this.sourceOf(chunk);
      let presence = found.get(source);
      if (!presence)
        found.set(
          source,
          (presence = { conversation: new Map(), work: [], exactInConversation: !term.isLoose }),
        );
      return presence;
    };
    const expression = term.expression({ hasPositions: true, loosely: true });
    const chunks = this.conversationChunks(expression);
    const strengths =
      chunks.length > 1 && chunks.length <= SCORED_LIMIT ? this.#strengths(expression) : undefined;
    for (const chunk of chunks) presenceOf(chunk).conversation.set(chunk, strengths?.get(chunk) ?? UNSCORED);
    if (term.isLoose && chunks.length > 0) {
      for (const chunk of this.conversationChunks(term.expression({ hasPositions: true, loosely: false }))) {
        presenceOf(chunk).exactInConversation = true;
      }
    }
    for (const row of this.workRows(term.expression({ hasPositions: false, loosely: true })))
      presenceOf(chunkOfWork(row)).work.push(row);
    return found;
  }
}
