// English word forms are found at query time, so the index holds words as written and prefixes stay exact.

const IRREGULAR = [
  'run ran',
  'write wrote written',
  'break broke broken',
  'build built',
  'find found',
  'make made',
  'send sent',
  'lose lost',
  'keep kept',
  'throw threw thrown',
  'catch caught',
  'hang hung',
  'freeze froze frozen',
  'choose chose chosen',
  'hide hid hidden',
  'take took taken',
  'index indices',
  'child children',
].map((forms) => forms.split(' '));

const ENDINGS = /^(.{2,}?)(ies|ied|ations?|ments?|ions?|ings?|ed|es|s)$/;

/** What the word may be a form of. Guesses that are no word match nothing. */
function stemsOf(word: string): string[] {
  const [, root, ending] = ENDINGS.exec(word) ?? [];
  if (!root || !ending || word.endsWith('ss') || !/[aeiouy]/.test(root)) return [];
  if (ending.startsWith('ie')) return [`${root}y`];
  if (ending === 's' || ending.startsWith('ment')) return [word.replace(/s$/, ''), root];
  if (ending === 'es') return /(?:[sxzo]|[cs]h)$/.test(root) ? [root, `${root}e`] : [`${root}e`];
  if (ending.startsWith('ation'))
    return root.length < 3 ? [] : [`${root}ate`, `${root}e`, ...(root.length > 4 ? [root] : [])];
  if (ending.startsWith('ion') && root.length < 5) return [word.replace(/s$/, '')];
  if (/([^aeiou])\1$/.test(root)) return [root, root.slice(0, -1)];
  // "timed" is of "time", not of "tim": a short root would have doubled its last letter.
  return /^[^aeiou]*[aeiou][^aeiouwxy]$/.test(root) ? [`${root}e`] : [root, `${root}e`];
}

function formsOf(stem: string): string[] {
  const bare = stem.replace(/e$/, '');
  const doubled = /[^aeiou][aeiou][^aeiouwxy]$/.test(stem) ? stem + stem.slice(-1) : undefined;
  const roots = doubled ? (/[aeiou].*[aeiou]/.test(stem) ? [bare, doubled] : [doubled]) : [bare];
  return [
    stem,
    /(?:[sxzo]|[cs]h)$/.test(stem) ? `${stem}es` : `${stem}s`,
    // "thing" is no form of "the".
    ...roots.flatMap((root) =>
      stem.endsWith('e') && !/[aeiouy]/.test(root) ? [] : [`${root}ed`, `${root}ing`],
    ),
    ...(/[^aeiou]y$/.test(stem) ? ['ies', 'ied'].map((ending) => stem.slice(0, -1) + ending) : []),
    ...(stem.length > 4
      ? [`${stem}ment`, `${stem}ments`, /[ts]$/.test(bare) ? `${bare}ion` : `${bare}ation`]
      : []),
    ...(stem.length > 4 && bare.endsWith('t') ? [`${bare}ions`] : []),
  ];
}

/** Other forms of a folded word: `deploys`, `deployed` and `deployment` for `deploying`. */
export const otherForms = (word: string): string[] => [...sharpSForms(word), ...englishForms(word)];

/** `ß` is `SS` in capitals, and folding cannot change a word's length. */
function sharpSForms(word: string): string[] {
  if (word.includes('ß')) return [word.replaceAll('ß', 'ss')];
  return Array.from(
    word.matchAll(/(?<=[aeiou])ss/g),
    ({ index }) => `${word.slice(0, index)}ß${word.slice(index + 2)}`,
  );
}

function englishForms(word: string): string[] {
  if (!/^[a-z]{3,24}$/.test(word)) return [];
  const stems = [word, ...stemsOf(word)].filter((stem) => stem.length >= 3);
  const irregular = IRREGULAR.find((forms) => stems.some((stem) => forms.includes(stem))) ?? [];
  const inflected = stems.length > 1 ? [...stems.slice(1).flatMap(formsOf), `${word}s`] : formsOf(word);
  const forms = new Set([...inflected, ...irregular, ...irregular.slice(0, 1).flatMap(formsOf)]);
  forms.delete(word);
  return [...forms];
}

export const FILLER_WORDS: ReadonlySet<string> = new Set(
  `a about again an and any are as at be been but by can could did do does for from get got had has have how i if in into is it its
   me my of on or our s should so some t that the their them then there these they this to us was we were what when where which while who why
   will with would you your`.split(/\s+/),
);

/** Words that a question has and the conversation that answers it need not. */
export const isFillerWord = (word: string): boolean => FILLER_WORDS.has(word);
