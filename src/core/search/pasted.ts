// Pasted text may hold what looks like a filter, such as `dir:/x`. It is tried as text if the filter finds nothing.
import { RethreadError } from '../base/errors.ts';
import type { Found } from './attempts.ts';
import { parseQuery, type Query, readingsAsText } from './query/parse.ts';

/** `passesFilters` says whether any session does, whatever its words. */
type Search = (query: Query) => Found & { readonly passesFilters: boolean };

export function searchTypedOrPasted(input: string, search: Search): Found {
  const query = parseQuery(input);
  const { literal, loose } = readingsAsText(input);
  let asTyped: ReturnType<Search> | RethreadError;
  try {
    asTyped = search(query);
    if (asTyped.isCutShort || (asTyped.hits.length > 0 && !asTyped.approximate)) return asTyped;
  } catch (error) {
    if (!query.isPaste || !(error instanceof RethreadError && error.code === 'usage')) throw error;
    asTyped = error;
  }
  const leavesNone = asTyped instanceof RethreadError || !asTyped.passesFilters;
  for (const read of [...literal, ...(loose && leavesNone ? [loose] : [])]) {
    const found = search(read());
    if (found.hits.length > 0) return { ...found, approximate: 'text' };
    if (found.isCutShort)
      return { ...(asTyped instanceof RethreadError ? found : asTyped), isCutShort: true };
  }
  if (asTyped instanceof RethreadError) throw asTyped;
  return asTyped;
}
