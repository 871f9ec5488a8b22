export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

function sfc32(seed: number): () => number {
  let [a, b, c, counter] = [0x9e3779b9 | 0, 0x243f6a88, seed | 0, 1];
  const next = () => {
    const sum = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return sum >>> 0;
  };
  times(16, next);
  return next;
}

/** One stream feeds a whole corpus, so changing the order of any two draws changes every later byte. */
export function createRandom(seed: number) {
  const next = sfc32(seed);
  const fraction = () => next() / 2 ** 32;
  const int = (low: number, high: number) => low + Math.floor(fraction() * (high - low + 1));
  const normal = () => Math.sqrt(-2 * Math.log(1 - fraction())) * Math.cos(2 * Math.PI * fraction());
  const hex = (length: number) => times(length, () => int(0, 15).toString(16)).join('');
  function base64(length: number): string {
    const bytes = Buffer.alloc(Math.ceil(length * 0.75));
    for (let at = 0; at < bytes.length; at++) bytes[at] = next();
    return bytes.toString('base64');
  }
  return {
    int,
    hex,
    base64,
    chance: (probability: number) => fraction() < probability,
    pick: <T>(list: readonly T[]) => list[int(0, list.length - 1)] as T,
    /** The first items are by far the likeliest, as words are. */
    zipf: <T>(list: readonly T[]) =>
      list[Math.floor(Math.exp(fraction() * Math.log(list.length + 1))) - 1] as T,
    logNormal: (mean: number, sigma: number, most: number) =>
      Math.min(most, Math.ceil(mean * Math.exp(sigma * normal() - sigma ** 2 / 2))),
    uuid: () => `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`,
    token: (prefix: string) => prefix + base64(24).replace(/[+/=]/g, 'x'),
  };
}

export type Random = ReturnType<typeof createRandom>;
