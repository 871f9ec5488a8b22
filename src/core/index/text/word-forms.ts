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

/** Short forms and other words that programmers use for one thing. */
const SYNONYMS =
  `application app, argument arg, authentication auth, color colour, configuration config setting, database db,
  dependency dep, directory dir folder, documentation doc, environment env, flag option, identifier id, message msg,
  parameter param, remove delete, repository repo, subdirectory subfolder, temporary temp tmp`
    .split(/,\s+/)
    .map((words) => words.split(' '));

const ENDINGS = /^(.{2,}?)(ies|ied|ations?|ments?|ions?|ings?|[eo]rs?|ly|ed|es|s)$/;

/** What the word may be a form of. Guesses that are no word match nothing. */
function stemsOf(word: string): string[] {
  const [, root, ending] = ENDINGS.exec(word) ?? [];
  if (!root || !ending || word.endsWith('ss') || !/[aeiouy]/.test(root)) return [];
  if (ending === 'ly') return root.length < 4 ? [] : [root];
  // "reviewer" is of "review", but "header" is not of "head".
  if (/^[eo]r/.test(ending) && root.length < 5) return ending.endsWith('s') ? [word.slice(0, -1)] : [];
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
    ...(stem.length > 4 && bare.endsWith('t') ? [`${bare}ions`, `${bare}or`, `${bare}ors`] : []),
    ...(stem.length > 4 && bare.endsWith('t') && !bare.endsWith('at') ? [`${bare}ation`] : []),
    ...(bare.length > 4 ? [`${stem}ly`, `${bare}er`, `${bare}ers`] : []),
  ];
}

/** Other forms of a folded word: `deploys`, `deployed` and `deployment` for `deploying`. */
export const otherForms = (word: string): string[] => [...sharpSForms(word), ...englishForms(word)];

/** With their forms: `dirs` and `directory` for `folders`. */
export function synonymsOf(word: string): string[] {
  const own = [word, ...otherForms(word)];
  const others = SYNONYMS.find((words) => words.some((one) => own.includes(one))) ?? [];
  return others
    .flatMap((other) => [other, `${other}s`, ...otherForms(other)])
    .filter((form) => !own.includes(form));
}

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
  // "refer" and "supply" only look as if they had an ending.
  if (stems.length > 1 && /(?:[eo]r|ly)$/.test(word)) stems.push(word);
  if (/..[eo]rs$/.test(word)) stems.push(word.slice(0, -1));
  const irregular = IRREGULAR.find((forms) => stems.some((stem) => forms.includes(stem))) ?? [];
  const inflected = stems.length > 1 ? [...stems.slice(1).flatMap(formsOf), `${word}s`] : formsOf(word);
  const forms = new Set([...inflected, ...irregular, ...irregular.slice(0, 1).flatMap(formsOf)]);
  forms.delete(word);
  return [...forms];
}
