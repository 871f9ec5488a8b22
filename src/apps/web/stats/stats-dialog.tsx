import './stats.css';
import { ChartColumn, X } from 'lucide-react';
import { useState } from 'react';
import {
  cellOf,
  COLUMNS,
  costCaveat,
  type Figures,
  MEASURES,
  type Stats,
} from '../../../core/history/stats/figures.ts';
import { counted, shortBytes } from '../../../core/session/labels.ts';
import { ask } from '../components/ask.tsx';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Banner, Empty } from '../components/notices.tsx';
import { Segments } from '../components/segments.tsx';
import { viewSession } from '../history/session-view.tsx';
import { useCall } from '../server/hooks.ts';
import { agentLabel, shortPath, useWorkbench } from '../shell/workbench.ts';
import { Chart } from './chart.tsx';
import { datesLabel, dayAfter, type DayRange } from './periods.ts';

type Measure = keyof typeof MEASURES;

const MEASURE_SEGMENTS = (['tokens', 'cost', 'sessions', 'disk'] as const).map((value) => ({
  value,
  label: MEASURES[value].label,
}));
const GROUPS = (['Agent', 'Model', 'Project', 'Session', 'Day', 'Week', 'Month'] as const).map((value) => ({
  value,
  label: value,
}));
type Group = (typeof GROUPS)[number]['value'];

const CUSTOM = 'custom';
/** Today is one of the days. */
const RANGES = [
  { value: '6d', label: '7 days' },
  { value: '29d', label: '30 days' },
  { value: '89d', label: '90 days' },
  { value: '1y', label: 'Year' },
  { value: '', label: 'All' },
  { value: CUSTOM, label: 'Custom' },
];

interface Row {
  readonly key: string;
  readonly name: string;
  readonly hint?: string;
  readonly figures: Figures;
}

interface BreakdownProps {
  readonly stats: Stats;
  readonly group: Group;
}

function Breakdown({ stats, group }: BreakdownProps) {
  const workbench = useWorkbench();
  const rowsBy: Record<Group, () => Row[]> = {
    Agent: () =>
      stats.agents.map((row) => ({ key: row.agent, name: agentLabel(workbench, row.agent), figures: row })),
    Project: () =>
      stats.projects.map((row) => ({
        key: row.root ?? '',
        name: row.name,
        hint: shortPath(workbench, row.root ?? ''),
        figures: row,
      })),
    Model: () =>
      stats.models.map((row) => ({ key: row.model, name: row.model, hint: row.model, figures: row })),
    Session: () =>
      stats.sessions.map((row) => ({
        key: row.ref,
        name: row.title,
        hint: `${row.title}\n${row.ref}`,
        figures: row,
      })),
    Week: () =>
      stats.weeks
        .map((row) => ({ key: row.week, name: `From ${datesLabel(row.week)}`, figures: row }))
        .reverse(),
    Month: () => stats.months.map((row) => ({ key: row.month, name: row.month, figures: row })).reverse(),
    Day: () => stats.days.map((row) => ({ key: row.day, name: datesLabel(row.day), figures: row })).reverse(),
  };
  const line = ({ key, name, hint, figures }: Row) => (
    <tr key={key}>
      <th scope="row" className="truncate" title={hint}>
        {group === 'Session' && key ? (
          <button type="button" className="link truncate" onClick={() => viewSession(key)}>
            {name}
          </button>
        ) : (
          name
        )}
      </th>
      {COLUMNS.map((column) => (
        <td key={column.label} data-label={column.label}>
          {cellOf(column, figures)}
        </td>
      ))}
    </tr>
  );
  return (
    <div className="stats-table" role="group" aria-label={`By ${group.toLowerCase()}`} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {[group, ...COLUMNS.map(({ label }) => label)].map((label) => (
              <th key={label} scope="col">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{rowsBy[group]().map(line)}</tbody>
        <tfoot>{line({ key: '', name: 'All', figures: stats.total })}</tfoot>
      </table>
    </div>
  );
}

const scopeOf = ({ first, last }: DayRange) => ({
  after: first || undefined,
  before: last ? dayAfter(last) : undefined,
});

/** The table for one bar of the chart. */
function FilteredBreakdown({ bar, ...table }: { readonly bar: DayRange } & Omit<BreakdownProps, 'stats'>) {
  const { value: stats } = useCall('history.stats', scopeOf(bar));
  return stats && <Breakdown stats={stats} {...table} />;
}

function StatsDialog({ onClose }: { readonly onClose: () => void }) {
  const [range, setRange] = useState('29d');
  const [custom, setCustom] = useState<DayRange>({ first: '', last: '' });
  const [measure, setMeasure] = useState<Measure>('tokens');
  const [group, setGroup] = useState<Group>('Agent');
  const [bar, setBar] = useState<DayRange>();
  const {
    value: stats,
    error,
    isCurrent,
  } = useCall('history.stats', range === CUSTOM ? scopeOf(custom) : { after: range || undefined });
  const changeRange = (value: string) => {
    if (value === CUSTOM && stats && range !== CUSTOM)
      setCustom({ first: stats.after ?? stats.days[0]?.day ?? stats.today, last: stats.today });
    setRange(value);
    setBar(undefined);
  };
  const dayField = (label: string, end: keyof DayRange) => (
    <label className="row">
      {label}
      <input
        type="date"
        className="input"
        max="9998-12-31"
        defaultValue={custom[end]}
        onChange={({ target: { value } }) => {
          // While a year is being typed, it passes through 0002 and 0020.
          if (value && value < '1970') return;
          setCustom({ ...custom, [end]: value });
          setBar(undefined);
        }}
      />
    </label>
  );
  return (
    <Dialog title="Statistics" size="medium" onClose={onClose}>
      <div className="stats" aria-busy={!isCurrent}>
        <div className="row">
          <Segments label="Measure" value={measure} segments={MEASURE_SEGMENTS} onChange={setMeasure} />
          <Segments label="Period" value={range} segments={RANGES} onChange={changeRange} />
        </div>
        {range === CUSTOM && (
          <div className="row stats-dates">
            {dayField('From', 'first')}
            {dayField('To', 'last')}
          </div>
        )}
        {error && <Banner tone="danger">{error}</Banner>}
        {stats?.agents.length === 0 && (
          <Empty icon={ChartColumn} title={range ? 'No sessions in this period' : 'No sessions yet'}>
            {range && <Button onClick={() => changeRange('')}>Show all time</Button>}
          </Empty>
        )}
        {stats && stats.agents.length > 0 && (
          <>
            <Chart stats={stats} measure={MEASURES[measure]} filter={bar} onFilter={setBar} />
            <div className="row">
              <Segments label="Group by" value={group} segments={GROUPS} onChange={setGroup} />
              {bar && (
                <Button icon={X} onClick={() => setBar(undefined)}>
                  Only {datesLabel(bar.first, bar.last)}
                </Button>
              )}
            </div>
            {bar ? <FilteredBreakdown bar={bar} group={group} /> : <Breakdown stats={stats} group={group} />}
          </>
        )}
      </div>
      {stats && (
        <p className="status-line">
          {costCaveat(stats)}{' '}
          {stats.total.subagents > 0 && `Tokens include ${counted(stats.total.subagents, 'subagent')}. `}Disk
          is the kept originals; the index takes another {shortBytes(stats.indexBytes)}.
        </p>
      )}
    </Dialog>
  );
}

export const showStats = (): Promise<unknown> => ask((answer) => <StatsDialog onClose={() => answer()} />);
