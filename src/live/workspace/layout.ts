// How the tabs that are on screen share it. Pure: the server and its windows both use this.

export const SIDES = ['right', 'down', 'left', 'up'] as const;

export type Side = (typeof SIDES)[number];

export interface Split {
  readonly axis: 'row' | 'column';
  /** The first part's share. */
  readonly ratio: number;
  readonly first: Layout;
  readonly second: Layout;
}

/** A string is the id of a tab. */
export type Layout = string | Split;

const SMALLEST_SHARE = 0.1;

export const tabsIn = (layout: Layout): string[] =>
  typeof layout === 'string' ? [layout] : [...tabsIn(layout.first), ...tabsIn(layout.second)];

export function replaced(layout: Layout, id: string, by: Layout): Layout {
  if (typeof layout === 'string') return layout === id ? by : layout;
  return { ...layout, first: replaced(layout.first, id, by), second: replaced(layout.second, id, by) };
}

/** Its neighbour takes the room. Undefined if nothing is left. */
export function without(layout: Layout, id: string): Layout | undefined {
  if (typeof layout === 'string') return layout === id ? undefined : layout;
  const [first, second] = [without(layout.first, id), without(layout.second, id)];
  return first && second ? { ...layout, first, second } : (first ?? second);
}

export function placedBeside(layout: Layout, id: string, beside: string, side: Side): Layout {
  const [first, second] = side === 'right' || side === 'down' ? [beside, id] : [id, beside];
  const axis = side === 'right' || side === 'left' ? 'row' : 'column';
  return replaced(without(layout, id) ?? beside, beside, { axis, ratio: 0.5, first, second });
}

/** A divider is named by the last tab before it. */
const dividerOf = ({ first }: Split) => tabsIn(first).at(-1) ?? '';

export function resized(layout: Layout, divider: string, share: number): Layout {
  if (typeof layout === 'string') return layout;
  if (dividerOf(layout) === divider)
    return { ...layout, ratio: Math.min(Math.max(share, SMALLEST_SHARE), 1 - SMALLEST_SHARE) };
  return {
    ...layout,
    first: resized(layout.first, divider, share),
    second: resized(layout.second, divider, share),
  };
}

/** In shares of the whole. */
export interface Area {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface Divider extends Pick<Split, 'axis' | 'ratio'> {
  readonly id: string;
  /** Of both parts. */
  readonly area: Area;
}

/** The neighbour of the `omitted` tab takes its room. Dividers keep the names that they have in the whole layout. */
export function arrange(
  layout: Layout,
  omitted?: string,
  area: Area = { left: 0, top: 0, width: 1, height: 1 },
): { areas: [id: string, area: Area][]; dividers: Divider[] } {
  if (typeof layout === 'string') return { areas: [[layout, area]], dividers: [] };
  if (layout.first === omitted) return arrange(layout.second, omitted, area);
  if (layout.second === omitted) return arrange(layout.first, omitted, area);
  const { axis, ratio } = layout;
  const [start, length] = axis === 'row' ? (['left', 'width'] as const) : (['top', 'height'] as const);
  const taken = area[length] * ratio;
  const first = arrange(layout.first, omitted, { ...area, [length]: taken });
  const second = arrange(layout.second, omitted, {
    ...area,
    [start]: area[start] + taken,
    [length]: area[length] - taken,
  });
  return {
    areas: [...first.areas, ...second.areas],
    dividers: [...first.dividers, { id: dividerOf(layout), axis, ratio, area }, ...second.dividers],
  };
}
