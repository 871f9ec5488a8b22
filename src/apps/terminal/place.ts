import { placeOf } from '../../core/session/labels.ts';
import { clip, plainLine, widthOf } from './text.ts';

/** What a project's name keeps of a column that is too narrow for both. */
const PROJECT_WIDTH = 12;

/** The last part of `work/shop` says most, so what stands before it is cut first. */
function shortened(project: string, width: number): string {
  const [, before, last] = /^(.*)(\/[^/]+)$/.exec(project) ?? [];
  return before && last
    ? clip(clip(before, Math.max(4, width - widthOf(last))) + last, width)
    : clip(project, width);
}

/** A row's project and branch within a width. A branch loses its `owner/` before it is cut. */
export function placeWithin(row: Parameters<typeof placeOf>[0], width: number): string {
  const whole = plainLine(placeOf(row));
  if (widthOf(whole) <= width) return whole;
  const branch = row.branch && plainLine(row.branch).replace(/^.*\/(?=.)/, '');
  const room = branch ? Math.max(PROJECT_WIDTH, width - widthOf(branch) - 3) : width;
  return clip(placeOf({ project: shortened(plainLine(row.project), room), branch }), width);
}
