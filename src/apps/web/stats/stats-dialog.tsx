import './stats.css';
import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import { cellOf, COLUMNS, type Figures, MEASURES, type Stats } from '../../../core/history/stats/figures.ts';
import { counted, shortBytes } from '../../../core/session/labels.ts';
import { ask } from '../components/ask.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Banner, Empty } from '../components/notices.tsx';
import { Segments } from '../components/segments.tsx';
import { useCall } from '../server/hooks.ts';
import { agentLabel, shortPath, useWorkbench } from '../shell/workbench.ts';
import { Chart } from './chart.tsx';
import { datesLabel } from './periods.ts';

type Measure = keyof typeof MEASURES;

const MEASURE_SEGMENTS = (['tokens', 'sessions', 'disk'] as const).map((value) => ({
  value,
  label: MEASURES[value].label,
}));
const GROUPS = (['Agent', 'Project', 'Day'] as const).map((value) => ({ value, label: value }));
/** Today is one of the days. */
const RANGES = [
  { value: '29d', label: '30 days' },
  { value: '89d', label: '90 days' },
  { value: '1y', label: 'Year' },
  { value: '', label: 'All' },
];

interface Row {
  readonly key: string;
  readonly name: string;
  readonly hint?: string;
  readonly figures: Figures;
}

function Breakdown({ stats }: { readonly stats: Stats }) {
  const workbench = useWorkbench();
  const [group, setGroup] = useState<(typeof GROUPS)[number]['value']>('Agent');
  const rowsBy: Record<typeof group, () => Row[]> = {
    Agent: () =>
      stats.agents.map((row) => ({ key: row.agent, name: agentLabel(workbench, row.agent), figures: row })),
    Project: () =>
      stats.projects.map((row) => ({
        key: row.root ?? '',
        name: row.name,
        hint: shortPath(workbench, row.root ?? ''),
        figures: row,
      })),
    Day: () => stats.days.map((row) => ({ key: row.day, name: datesLabel(row.day), figures: row })).reverse(),
  };
  const line = ({ key, name, hint, figures }: Row) => (
    <tr key={key}>
      <th scope="row" className="truncate" title={hint}>
        {name}
      </th>
      {COLUMNS.map((column) => (
        <td key={column.label}>{cellOf(column, figures)}</td>
      ))}
    </tr>
  );
  return (
    <>
      <Segments label="Group by" value={group} segments={GROUPS} onChange={setGroup} />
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
    </>
  );
}

function StatsDialog({ onClose }: { readonly onClose: () => void }) {
  const [range, setRange] = useState('29d');
  const [measure, setMeasure] = useState<Measure>('tokens');
  const { value: stats, error, isCurrent } = useCall('history.stats', { after: range || undefined });
  return (
    <Dialog title="Statistics" size="medium" onClose={onClose}>
      <div className="stats" aria-busy={!isCurrent}>
        <div className="row">
          <Segments label="Measure" value={measure} segments={MEASURE_SEGMENTS} onChange={setMeasure} />
          <Segments label="Period" value={range} segments={RANGES} onChange={setRange} />
        </div>
        {error && <Banner tone="danger">{error}</Banner>}
        {stats?.agents.length === 0 && (
          <Empty icon={ChartColumn} title={stats.after ? 'No sessions in this period' : 'No sessions yet'} />
        )}
        {stats && stats.agents.length > 0 && (
          <>
            <Chart stats={stats} measure={MEASURES[measure]} />
            <Breakdown stats={stats} />
          </>
        )}
      </div>
      {stats && (
        <p className="status-line">
          Tokens include {counted(stats.total.subagents, 'subagent')}. Disk is the kept originals; the index
          takes another {shortBytes(stats.indexBytes)}.
        </p>
      )}
    </Dialog>
  );
}

export const showStats = (): Promise<unknown> => ask((answer) => <StatsDialog onClose={() => answer()} />);
