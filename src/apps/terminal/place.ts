import { placeOf } from '../../core/session/labels.ts';
import { clip, plainLine, widthOf } from './text.ts';

/** What a project's name keeps of a column that is too narrow for both. */
const PROJECT_WIDTH = 12;

/** A row's project and branch within a width. A branch loses its `owner/` before it is cut. */
export function placeWithin(row: Parameters<typeof placeOf>[0], width: number): string {
  const whole = plainLine(placeOf(row));
  if (widthOf(whole) <= width) return whole;
  const branch = row.branch && plainLine(row.branch).replace(/^.*\/(?=.)/, '');
  const room = branch ? Math.max(PROJECT_WIDTH, width - widthOf(branch) - 3) : width;
  return clip(placeOf({ project: clip(plainLine(row.project), room), branch }), width);
}
