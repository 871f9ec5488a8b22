// The words that tell nothing about a session. Only English is covered closely. In other languages, what opens many
// sessions is learned from the history: see `shared.ts`.

/** Tests whether a word is in any of the lists. Every command loads this file, so they are split on first use. */
function among(...lists: string[]): (word: string) => boolean {
  let words: ReadonlySet<string> | undefined;
  return (word) => (words ??= new Set(lists.join(' ').trim().split(/\s+/))).has(word);
}

/** Greetings, assent and "carry on". */
const FILLER = `
  hi hello hey yo there thanks thank ok okay yes yeah yep yup no nope sure please pls plz alright great good cool nice
  perfect sorry hmm hm ah oh ugh well so now morning continue carry go on ahead proceed resume keep going exit quit
  hola gracias vale sí si favor por continúa continua continuar sigue adelante dale buenas buenos días
  olá ola oi obrigado obrigada sim pode prossiga bom dia
  bonjour salut merci oui continuez vas-y stp svp ciao grazie vai avanti
  hallo moin danke ja nein bitte weiter mach weitermachen fortfahren
  привет спасибо да нет ок пожалуйста продолжай продолжи продолжить давай дальше
  merhaba selam evet devam et cześć tak kontynuuj dalej lanjut lanjutkan
  안녕 안녕하세요 네 응 계속 계속해 계속해줘 진행 진행해 진행해줘 해줘`;

const GRAMMAR = `
  a an the this that these those it its i me my we us our you your he she they them their am is are was were be been being
  do does did done doing have has had having can cannot could will would shall should may might must not don doesn didn isn
  aren wasn won ll ve re let lets and or but if then than as because when while where what which who why how whether to of in
  at by for from with without into onto about over under up down out off through after before again also too very just only
  still already here some any all each every both other another more most much many few bit little one two first second last
  next new old same such really maybe actually currently right quickly especially together anything something everything
  thing stuff way like between against based around back far left once
  quite fairly mostly mainly basically probably properly simply since until even ever never always yet else own able yesterday today
  recently apparently whatever however two three several multiple various different better best hard easy little
  el la los las un una de del en que con para es se lo al os um uma em com le les des du une est der die das den dem ein
  eine und ist mit zu von il di che и в на с это не`;

const ACTIONS = `
  review fix debug investigate implement add update change create write move explain compare address resolve merge rebase`;

/** What is asked or said in any session, whatever it is about. */
const ROUTINE = `
  want need think know see seeing look take give get got getting make made use using try tried help tell show
  understand wonder notice say said ask find found figure start begin finish complete work run running ran happen seem
  check double read respond reply implementation access
  open apply sort handle discuss brainstorm analyze analyse follow following plan task context summary overview
  goal description instruction request question problem issue bug error failure fail broken wrong warning feedback comment
  reason effort approach case place part point time mean keep put throw confirm validate verify propose suggest talk
  research remember expect introduce progress stop fine lost thought idea step detail current local latest recent valid necessary correct low medium high severity
  code codebase repo repository project file branch parent main master origin commit push pull conflict diff pr
  mr git github linear jira ticket ci build lint linter test unit conversation untitled init initial wip
  achieve consider concerned regard additional bring applies meaningful whenever
  quick bunch batch remember wait come outstanding remaining pick previous earlier claude codex gemini masked redacted
  arregla corrige revisa errores pruebas cambios corrija testes erros erreurs behebe fehler исправь почини проверь тесты ошибки`;

const isFillerWord = among(FILLER);
const isGrammarWord = among(GRAMMAR);
const isActionWord = among(ACTIONS);
const isListed = among(FILLER, GRAMMAR, ACTIONS, ROUTINE);

/** What routine jobs are done to. "Fix the lint in api" has a telling word, and still is like a hundred others. */
export const isAboutRoutine = (text: string): boolean =>
  /\b(?:tests?|lint\w*|build|ci|pr|branch|conflicts?|commits?|comments?|feedback|changes)\b/i.test(text);

export const isAction = (word: string): boolean => isActionWord(word.trim().toLowerCase());

/** Whether a phrase ends at this word: "the", "of", or any with a comma. */
export const isGrammar = (word: string): boolean =>
  /[^\p{L}\s]\s*$|['’]/u.test(word) || isGrammarWord(word.trim().toLowerCase());

const ENDING = /(?:s|es|d|ed|ing)$/;

const isCommon = (word: string) =>
  isListed(word) ||
  (ENDING.test(word) &&
    [word.slice(0, -1), word.replace(ENDING, ''), word.replace(/ing$/, 'e')].some(isListed));

/** Scripts that put no space between words. */
const UNSPACED = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+/g;
const UNSPACED_FILLER =
  /你好|您好|[继繼][续續]|好的|[谢謝]{2}|可以|[请請吧]|こんにちは|続けて|続きを?|進めて|お願い(?:します)?|ください|はい|ありがとう/g;
const UNSPACED_ROUTINE =
  /修[复復正]|[测測][试試]|[错錯][误誤]|提交|一下|看看|テスト|エラー|コミット|レビュー|確認|直?して|[をはがの]/g;
const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{M}][\p{L}\p{M}\d_]+/gu) ?? [];
/** `ABC-123` names a ticket, and `/review` a command, without saying what the work is about. */
const NAME_ONLY = /\b[a-z]+-\d+\b|^\s*\/[\w:-]+(?!\S)/g;

/** How many different words of a text could tell its session from others. */
export function weightOf(text: string): number {
  let letters = 0;
  const spaced = text.toLowerCase().replace(UNSPACED, (run) => {
    letters += run.replace(UNSPACED_FILLER, '').replace(UNSPACED_ROUTINE, '').length;
    return ' ';
  });
  const telling = wordsIn(spaced.replace(NAME_ONLY, '')).filter((word) => !isCommon(word));
  return new Set(telling).size + Math.floor(letters / 2);
}

/** Whether it asks for nothing, not even a routine job. */
export const isFiller = (text: string): boolean =>
  wordsIn(text.toLowerCase().replace(UNSPACED_FILLER, '')).every(isFillerWord);

/** What an agent calls a session that it has nothing to say about. */
export const isPlaceholder = (title: string): boolean =>
  /^(?:https?:\S+|(?:new|untitled|empty)(?: chat| session| conversation| thread)?|(?:\w+ ){0,2}greetings?(?: \w+){0,3})$/i.test(
    title,
  ) ||
  (/\p{L}/u.test(title) && isFiller(title));

/** What people put before a request. Several may follow each other. */
const LEAD_INS = [
  /(?:hi|hello|hey)(?: there| claude| codex| gemini)?|ok(?:ay)?|alright|so|(?:right )?now|also|especially|and|but|then|well|h+m+|oh|ah|yes|yeah|yep|sorry|thanks|q|question|please|pls/,
  /(?:can|could|would|will) (?:you|we|u)(?: maybe| just| quickly)?|let['’]?s|let us|go ahead and|help me(?: to)?|try to/,
  /(?:i|we)(?: do| would|['’]d)? (?:want|need|like|have)(?: you| us)? to|(?:we|you) should(?! not| never)|your (?:task|job) is to/,
  /i (?:think|wonder|feel|believe)(?: that)?|i(?:['’]ve| have| just)? noticed(?: that)?|it (?:seems|looks)(?: like| that)|i (?:guess|reckon)/,
  /(?:are|is) there(?: any| an?)?(?: (?:easy |good |better )?way to)?|there(?: is| are|['’]s)(?! no)(?: an?| some)?|we have(?! no| to)(?: an?| some)/,
  /(?:take|have) a look at|looking at|(?:tell|show) me(?: again)?|can it be that/,
  /hola|por favor|puedes|podrías|quiero que|necesito que|olá|você pode|preciso que|bonjour|salut|(?:peux|pourrais)-tu|est-ce que tu peux|ciao|puoi/,
  /hallo|bitte|(?:kannst|könntest) du(?: mir)?(?: mal)?|привет|пожалуйста|можешь|давай/,
];
const LEAD_IN = new RegExp(
  String.raw`^(?:(?:${LEAD_INS.map(({ source }) => source).join('|')})[,:!.]?\s+|(?:你好|您好|请你|请问|麻烦你?|请?[帮幫]我|こんにちは|すみません)[，、！。]?)+`,
  'i',
);

export const withoutLeadIn = (text: string): string => text.replace(LEAD_IN, '');

/** Words that a headline does without. Quotations are matched so that they can be kept whole. */
const PADDING =
  /"[^"]*"|`[^`]*`|(?<= )(?:a bunch of|a bit|a few|an?|the|some|any|just|also|really|maybe|actually|currently|basically|please|little|can you|could we|can we|let's|I'd like to|I want to|I think|I noticed|we have|there is|there are|there's|right now|quite|fairly|very|somehow|kind of|sort of) /g;

export const withoutPadding = (text: string): string =>
  text.replace(PADDING, (found) => (found.endsWith(' ') ? '' : found.replaceAll('`', '')));

/** Whether it points at something that it does not name, or is the tail of a sentence. */
export const leansOnContext = (text: string): boolean =>
  /^(?:by|around|about|with|for|to|from|and|or)\b|\b(?:this|these|those|them|here|lines? \d+)\b/i.test(text);

/** Whether a prompt answers the agent or leans on what was said before, and so makes no sense alone. */
export const isFollowUp = (prompt: string): boolean =>
  /^\W*(?:(?:yes|yeah|yep|no|but|and|also|ah|hmm|so|regarding)\b|(?:for )?\w[.):,] |.{0,30}\b(?:it|that|this|these|those|them|they|also|too)\b)/i.test(
    prompt,
  );
