// Writes the table of list prices from the newest genai-prices, with LiteLLM filling its gaps. It needs Python and PyPI,
// where genai-prices is released well before it is on npm.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const TABLE = path.join(__dirname, '../src/core/history/stats/prices.json');
/** The makers' own prices. Where two list a model, the first counts. */
const MAKERS = [
  'anthropic',
  'openai',
  'google',
  'x-ai',
  'deepseek',
  'moonshotai',
  'zai',
  'minimax',
  'mistral',
];
const LITELLM_MAKERS = [
  'anthropic',
  'openai',
  'gemini',
  'xai',
  'deepseek',
  'moonshot',
  'dashscope',
  'zai',
  'minimax',
];
/** Our name for a rate, and each source's. */
const RATES = [
  ['input', 'input_mtok', 'input_cost_per_token'],
  ['output', 'output_mtok', 'output_cost_per_token'],
  ['cacheRead', 'cache_read_mtok', 'cache_read_input_token_cost'],
  ['cacheWrite', 'cache_write_mtok', 'cache_creation_input_token_cost'],
  ['cacheWriteHour', 'cache_write_1h_mtok', 'cache_creation_input_token_cost_above_1hr'],
];
const DUMP = `import json, genai_prices.data as data
print(json.dumps(data.providers, default=lambda value: getattr(value, '__dict__', None) or str(value)))`;

function download() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'prices-'));
  const python = (...args) =>
    execFileSync('python3', args, { cwd: folder, maxBuffer: 2 ** 28, encoding: 'utf8' });
  try {
    python('-m', 'pip', 'install', '--quiet', '--target', '.', 'genai-prices');
    python('-m', 'pip', 'install', '--quiet', '--target', '.', '--no-deps', '--no-compile', 'litellm');
    const releases = fs
      .readdirSync(folder)
      .flatMap((name) => /^((?:genai_prices|litellm)-.*)\.dist-info$/.exec(name)?.[1] ?? []);
    const litellm = fs.readFileSync(
      path.join(folder, 'litellm/model_prices_and_context_window_backup.json'),
      'utf8',
    );
    return { releases, providers: JSON.parse(python('-c', DUMP)), litellm: JSON.parse(litellm) };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** One price for short requests, and one for each length at which a rate changes. */
function withTiers(from, starts, rateAt) {
  return [0, ...new Set(starts)]
    .sort((a, b) => a - b)
    .map((above) => ({
      from,
      above: above || undefined,
      ...Object.fromEntries(
        RATES.flatMap((names) => {
          const rate = rateAt(names, above);
          return rate === undefined || rate === null ? [] : [[names[0], Number(Number(rate).toPrecision(6))]];
        }),
      ),
    }));
}

function fromGenaiPrices({ prices }) {
  // Prices by time of day are left out, so a request counts at the rate without that condition.
  const dated = [prices].flat().filter(({ constraint }) => !constraint || constraint.start_date);
  return dated.flatMap(({ constraint, prices: inner, ...own }) => {
    const rates = inner ?? own;
    const starts = RATES.flatMap(([, name]) => rates[name]?.tiers?.map(({ start }) => start) ?? []);
    return withTiers(constraint?.start_date, starts, ([, name], above) =>
      rates[name]?.tiers
        ? (rates[name].tiers.findLast(({ start }) => start <= above)?.price ?? rates[name].base)
        : rates[name],
    );
  });
}

function fromLitellm(model) {
  const starts = Object.keys(model).flatMap(
    (key) => 1000 * /^input_cost_per_token_above_(\d+)k_tokens$/.exec(key)?.[1] || [],
  );
  return withTiers(undefined, starts, ([, , name], above) => {
    const rate = model[`${name}_above_${above / 1000}k_tokens`] ?? model[name];
    return rate && rate * 1e6;
  });
}

const spellingsOf = (match) =>
  match.or_?.flatMap(spellingsOf) ?? match.equals ?? match.starts_with ?? match.contains ?? [];

const keyOf = (name) => name.toLowerCase().replace(/.*\//, '').replaceAll('.', '-').replace(/-$/, '');

const { releases, providers, litellm } = download();
const models = new Map();
const add = (name, value) => models.has(keyOf(name)) || models.set(keyOf(name), value);
const isPriced = (prices) =>
  prices.length > 0 && prices.every(({ input, output }) => input > 0 && output > 0);

const listed = MAKERS.flatMap((maker) => providers.find(({ id }) => id === maker).models).filter((model) =>
  isPriced(fromGenaiPrices(model)),
);
for (const model of listed) add(model.id, fromGenaiPrices(model));
for (const { id, match } of listed)
  for (const spelling of [spellingsOf(match)].flat()) add(spelling, keyOf(id));
for (const [name, model] of Object.entries(litellm)) {
  const isChat =
    LITELLM_MAKERS.includes(model.litellm_provider) && ['chat', 'responses'].includes(model.mode);
  // An entry for a dated name would hide the history of prices that the plain name has.
  const isKnown = models.has(keyOf(name).replace(/-20\d\d-?\d\d-?\d\d$/, ''));
  if (isChat && !isKnown && !name.includes(':') && isPriced(fromLitellm(model)))
    add(name, fromLitellm(model));
}

const lines = [...models]
  .sort(([a], [b]) => (a < b ? -1 : 1))
  .map(([name, value]) => `    "${name}": ${JSON.stringify(value)}`);
fs.writeFileSync(
  TABLE,
  `{\n  "sources": ${JSON.stringify(releases)},\n  "models": {\n${lines.join(',\n')}\n  }\n}\n`,
);
console.log(`${models.size} names from ${releases.join(' and ')}`);
