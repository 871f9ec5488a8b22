import { cellOf, costCaveat, MEASURES, type Stats } from '../../../core/history/stats/figures.ts';
import { counted } from '../../../core/session/labels.ts';
import { runCommand } from '../commands/commands.ts';
import { Button } from '../components/button.tsx';
import { useCall } from '../server/hooks.ts';
import { datesLabel, periodsOf } from '../stats/periods.ts';

const WEEKDAY = new Intl.DateTimeFormat(undefined, { weekday: 'narrow', timeZone: 'UTC' });

function Bars({ stats }: { readonly stats: Stats }) {
  const days = periodsOf(stats).map(({ first, days: [figures] }) => ({ day: first, figures }));
  const most = Math.max(...days.map(({ figures }) => figures?.cost ?? 0));
  return (
    <ol className="start-bars">
      {days.map(({ day, figures }) => {
        const label = `${datesLabel(day)}: ${figures ? cellOf(MEASURES.cost, figures) : 'nothing'}`;
        return (
          <li key={day} title={label}>
            <span
              role="img"
              aria-label={label}
              style={{ height: most && (40 * (figures?.cost ?? 0)) / most }}
            />
            <span aria-hidden>{WEEKDAY.format(Date.parse(day))}</span>
          </li>
        );
      })}
    </ol>
  );
}

/** Adding up every session is too slow to follow each message, so it is asked once, when the history has been read. */
export function WeekCost({ isIndexed }: { readonly isIndexed: boolean }) {
  const { value: stats, error } = useCall('history.stats', isIndexed ? { after: '6d' } : null);
  const isFree = stats?.total.cost === 0 && stats.total.unpricedTokens === 0;
  return (
    <section className="start-card start-cost" aria-label="Last 7 days">
      <header className="row">
        <h2 className="grow">Last 7 days</h2>
        <Button tone="quiet" onClick={() => runCommand('stats')}>
          Details
        </Button>
      </header>
      {stats ? (
        <div className="start-figures">
          <p title={costCaveat(stats)}>
            <strong>{isFree ? '$0' : cellOf(MEASURES.cost, stats.total)}</strong>
            <span className="start-detail">{counted(stats.total.sessions, 'session')}</span>
          </p>
          <Bars stats={stats} />
          <p className="start-detail">At API list prices. A subscription is not billed this way.</p>
        </div>
      ) : (
        <p className="start-note">{error ?? 'Adding up…'}</p>
      )}
    </section>
  );
}
