// What a request costs at list prices. `scripts/update-prices.cjs` writes the table.
import type { Rates } from '../../base/settings.ts';
import type { Request } from '../../index/projections/usage.ts';
import table from './prices.json';

/** A model's prices are in order of date and then of length, and the last that applies counts. */
interface Price extends Rates {
  /** The day on which it came into force. */
  readonly from?: string;
  /** It is for requests with more input tokens than this, the cached ones included. */
  readonly above?: number;
}

/** A string is the name under which the model is listed. */
const LISTED = new Map(Object.entries<string | readonly Price[]>(table.models));

const DATE = /[-@]20\d\d-?\d\d-?\d\d$/;

/** Without what gateways, clouds and agents put around a model's name, as in `us.anthropic.NAME-v1:0` and `NAME[1m]`. */
const plainModelName = (recorded: string): string =>
  recorded
    .toLowerCase()
    .replace(/^.*\/|^(?:[a-z]+\.)?(?:anthropic|openai)\./, '')
    .replace(/\[\w+\]$|-v\d+:\d+$/, '');

/** Most exact first. Only whole names match: a model that merely begins like a known one may cost anything. */
function keysOf(recorded: string): string[] {
  const key = plainModelName(recorded).replaceAll('.', '-');
  return [key, key.replace(DATE, '').replace(/-latest$/, '')];
}

export class PriceList {
  readonly #overrides: Map<string, Rates>;
  readonly #byModel = new Map<string, readonly (Price & { readonly since: number })[]>();

  constructor(overrides: Readonly<Record<string, Rates>>) {
    this.#overrides = new Map(Object.entries(overrides).map(([name, rates]) => [keysOf(name)[0]!, rates]));
  }

  #find(model: string): readonly Price[] {
    const keys = keysOf(model);
    const override = keys.map((key) => this.#overrides.get(key)).find(Boolean);
    if (override) return [override];
    const listed = keys.map((key) => LISTED.get(key)).find(Boolean) ?? [];
    return typeof listed === 'string' ? this.#find(listed) : listed;
  }

  /** In US dollars, or undefined if the model has no price. The agent's own figure comes first. */
  costOf(
    { model = '', tokens, cacheWriteHour = 0, cost, isTotal }: Request,
    time: number,
  ): number | undefined {
    if (cost !== undefined) return cost;
    let prices = this.#byModel.get(model);
    if (!prices) {
      prices = this.#find(model).map((price) => ({
        ...price,
        since: price.from ? Date.parse(price.from) : -Infinity,
      }));
      this.#byModel.set(model, prices);
    }
    // A sum of requests does not say how long any one of them was.
    const length = isTotal ? 0 : tokens.input + tokens.cacheRead + tokens.cacheWrite;
    const price = prices.findLast(({ since, above = -1 }) => since <= time && length > above) ?? prices[0];
    if (!price) return undefined;
    const {
      input,
      output,
      cacheRead = input,
      cacheWrite = input,
      cacheWriteHour: forAnHour = cacheWrite,
    } = price;
    const hourly = Math.min(cacheWriteHour, tokens.cacheWrite);
    const cache =
      tokens.cacheRead * cacheRead + (tokens.cacheWrite - hourly) * cacheWrite + hourly * forAnHour;
    return (tokens.input * input + tokens.output * output + cache) / 1e6;
  }
}
