export const MASK = '[masked]';

/** How many values are masked in a text that has been through `maskSecrets`. */
export const countMasks = (text: string): number => text.split(MASK).length - 1;

/** What an export or a hand-off tells the user. */
export function maskingReport(count: number): string {
  const masked = count === 0 ? 'No value was' : count === 1 ? '1 value was' : `${count} values were`;
  return `${masked} masked. Masking goes by shape, so it can miss a secret that looks like ordinary text.`;
}
