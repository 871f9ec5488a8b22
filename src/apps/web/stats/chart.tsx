import { type KeyboardEvent, useMemo, useState } from 'react';
import { type Column, MEASURES, type Stats } from '../../../core/history/stats/figures.ts';
import { agentLabel, useWorkbench } from '../shell/workbench.ts';
import { datesLabel, type DayRange, periodsOf } from './periods.ts';

/** As many as tokens.css has colours for. */
const NAMED_SERIES = 4;

const sum = (values: readonly number[]) => values.reduce((a, b) => a + b, 0);

/** A round number at or above this one, whose half is whole too. */
function axisTop(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, most)));
  const steps = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((step) => step * unit);
  return steps.find((top) => top >= Math.max(most, 2) && top % 2 === 0) ?? most;
}

interface ChartProps {
  readonly stats: Stats;
  readonly measure: Column;
  /** The bar that the table is narrowed to. */
  readonly filter?: DayRange;
  readonly onFilter: (bar?: DayRange) => void;
}

/** Bars over time, stacked by agent. Pointing or the arrow keys pick a bar, whose values the legend shows. A click or Enter filters by it. */
export function Chart({ stats, measure, filter, onFilter }: ChartProps) {
  const workbench = useWorkbench();
  const periods = useMemo(() => periodsOf(stats), [stats]);
  const [picked, setPicked] = useState<number>();
  const agents = stats.agents.map(({ agent }) => agent);
  const series = agents
    .slice(0, NAMED_SERIES)
    .map((agent, at) => ({ label: agentLabel(workbench, agent), colour: `${at}`, agents: [agent] }));
  if (agents.length > NAMED_SERIES)
    series.push({ label: 'Others', colour: 'rest', agents: agents.slice(NAMED_SERIES) });

  const valuesOf = (rows: Stats['agents']) =>
    series.map((one) => sum(rows.filter(({ agent }) => one.agents.includes(agent)).map(measure.of)));
  const bars = periods.map(({ first, last, days }) => ({
    dates: datesLabel(first, last),
    values: valuesOf(days.flatMap((day) => day.agents)),
  }));
  const [first = stats.today, last = stats.today] = [periods[0]?.first, periods.at(-1)?.last];
  const whole = { dates: datesLabel(first, last), values: valuesOf(stats.agents) };
  const filtered = periods.findIndex((period) => period.first === filter?.first);
  const toggle = (bar: number) => onFilter(bar === filtered ? undefined : periods[bar]);
  const shown = bars[picked ?? filtered] ?? whole;
  const smallestUnit = measure === MEASURES.cost ? 0.01 : 1;
  const top = axisTop(Math.max(...bars.map(({ values }) => sum(values))) / smallestUnit) * smallestUnit;
  const end = bars.length - 1;
  const at = Math.min(picked ?? end, end);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === 'Enter') return toggle(at);
    const next = {
      ArrowLeft: at - 1,
      ArrowDown: at - 1,
      ArrowRight: at + 1,
      ArrowUp: at + 1,
      Home: 0,
      End: end,
    }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    setPicked(Math.max(0, Math.min(next, end)));
  };
  const spoken = shown.values.flatMap((value, one) =>
    value ? `${series[one]?.label} ${measure.format(value)}` : [],
  );
  return (
    <figure className="chart">
      <figcaption>
        <strong>{sum(shown.values) ? measure.format(sum(shown.values)) : '–'}</strong>{' '}
        <span className="muted">{shown.dates}</span>
      </figcaption>
      <div className="chart-axis muted" aria-hidden>
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{value && measure.format(value)}</span>
        ))}
      </div>
      <div
        className="chart-bars"
        role="slider"
        tabIndex={0}
        aria-label={`${measure.label} over time`}
        aria-valuemin={0}
        aria-valuemax={end}
        aria-valuenow={at}
        aria-valuetext={`${shown.dates}: ${spoken.join(', ') || 'none'}`}
        onKeyDown={onKeyDown}
        onFocus={() => setPicked(picked ?? (filtered < 0 ? end : filtered))}
        onBlur={() => setPicked(undefined)}
        onPointerLeave={() => setPicked(undefined)}
      >
        {bars.map(({ dates, values }, bar) => (
          <div
            key={dates}
            data-is-picked={bar === picked}
            data-is-left-out={filtered >= 0 && bar !== filtered}
            onPointerEnter={() => setPicked(bar)}
            onClick={() => toggle(bar)}
          >
            {series.map(({ colour }, one) =>
              values[one] ? (
                <i key={colour} data-series={colour} style={{ height: `${(100 * values[one]) / top}%` }} />
              ) : null,
            )}
          </div>
        ))}
      </div>
      <div className="chart-dates muted" aria-hidden>
        <span>{datesLabel(first)}</span>
        <span>{datesLabel(last)}</span>
      </div>
      <ul className="chart-legend">
        {series.map(({ label, colour }, one) => (
          <li key={colour} className="row">
            <i data-series={colour} />
            {label}{' '}
            <span className="muted">{shown.values[one] ? measure.format(shown.values[one]) : '–'}</span>
          </li>
        ))}
      </ul>
    </figure>
  );
}
