import type { Size } from '../screen.ts';

export interface Layout {
  readonly isSideBySide: boolean;
  readonly list: Size;
  /** Without its heading. */
  readonly preview: Size;
}

const SIDE_BY_SIDE_FROM = 130;
const WIDEST_LIST = 116;
const PREVIEW_FROM_ROWS = 14;
/** The search line, the rule under it and the key hints. */
const FIXED_ROWS = 3;
const PREVIEW_HEADING_ROWS = 2;

export function layOut({ columns, rows }: Size, isZoomed: boolean): Layout {
  const body = Math.max(1, rows - FIXED_ROWS);
  const previewIn = (width: number, height: number) => ({
    columns: Math.max(4, width - 2),
    rows: Math.max(0, height - PREVIEW_HEADING_ROWS),
  });
  if (columns >= SIDE_BY_SIDE_FROM && !isZoomed) {
    const left = Math.min(WIDEST_LIST, Math.round(columns * 0.58));
    return {
      isSideBySide: true,
      list: { columns: left, rows: body },
      preview: previewIn(columns - left - 1, body),
    };
  }
  const listRows = isZoomed ? 0 : rows < PREVIEW_FROM_ROWS ? body : 2 * Math.floor(body / 4);
  return {
    isSideBySide: false,
    list: { columns, rows: listRows },
    preview: previewIn(columns, body - listRows),
  };
}
