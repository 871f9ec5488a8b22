// Links a continuation to a parent that it does not name: see `Facts.handsOver`. Either may be read first.
import type { Database } from '../base/sqlite.ts';
import type { Facts } from '../session/entries.ts';

// A listing has the time of creation at 3, the parent's id at 5 and the relation at 6.
const LINK = `
  UPDATE sources AS later SET listing = json_set(later.listing, '$[5]', earlier.session_id, '$[6]', 'continuation')
  FROM sources AS earlier
  WHERE earlier.agent = later.agent AND earlier.session_id <> later.session_id
    AND earlier.listing ->> 3 <= later.listing ->> 3
    AND coalesce(later.listing ->> 5, earlier.session_id) = earlier.session_id AND later.listing ->> 6 IS NOT 'subagent'`;

/** Call it whenever a source's listing has been written. */
export function linkContinuations(db: Database, source: number, { handsOver, takesOver }: Facts): void {
  if (handsOver ?? takesOver)
    db.run(
      'UPDATE sources SET hands_over = ?, takes_over = ? WHERE id = ?',
      handsOver ?? null,
      takesOver ?? null,
      source,
    );
  db.run(`${LINK} AND later.id = ? AND earlier.hands_over IN (later.takes_over, later.session_id)`, source);
  if (handsOver)
    db.run(
      `${LINK} AND earlier.id = ?1 AND (later.takes_over = ?2 OR later.session_id = ?2)`,
      source,
      handsOver,
    );
}
