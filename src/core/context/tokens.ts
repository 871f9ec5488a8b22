// Apart from the pack, which needs Node, so that the page can add up what it shows.

/** Of the items that are on. */
export const tokensOf = (items: readonly { isOn: boolean; tokens: number }[]): number =>
  items.reduce((sum, { isOn, tokens }) => sum + (isOn ? tokens : 0), 0);
