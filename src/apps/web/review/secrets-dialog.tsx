import './review.css';
import { ScanSearch, ShieldCheck } from 'lucide-react';
import { Fragment } from 'react';
import type { Leak } from '../../../core/history/leaks/scan.ts';
import { leakSummary, ONLY_KEPT, scanProgress } from '../../../core/history/leaks/wording.ts';
import { displayTitle } from '../../../core/session/labels.ts';
import { ask } from '../components/ask.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Banner, Empty } from '../components/notices.tsx';
import { viewSession } from '../history/session-view.tsx';
import { useStream } from '../server/hooks.ts';
import { shortPath, useWorkbench } from '../shell/workbench.ts';

function Secret({ leak: { masked, sessions } }: { readonly leak: Leak }) {
  const workbench = useWorkbench();
  return (
    <div className="review-item">
      <code>{masked}</code>
      {sessions.map((holder) => (
        <p key={holder.ref}>
          <button type="button" className="link" onClick={() => viewSession(holder.ref, holder.messageId)}>
            {displayTitle(holder)}
          </button>
          <br />
          <span className="muted">
            {holder.files.map((file) => shortPath(workbench, file)).join(', ') || ONLY_KEPT}
          </span>
        </p>
      ))}
    </div>
  );
}

function SecretsDialog({ onClose }: { readonly onClose: () => void }) {
  const { value: scan, error } = useStream('history.secrets', undefined);
  const report = scan?.report;
  return (
    <Dialog title="Secrets" size="medium" onClose={onClose}>
      <div className="review" aria-busy={!report && !error}>
        {error && <Banner tone="danger">{error}</Banner>}
        {!report && !error && <Empty icon={ScanSearch} title="Reading every session…" />}
        {report?.secrets.length === 0 && <Empty icon={ShieldCheck} title="Nothing found" />}
        {report?.secrets.map((leak, at, all) => (
          <Fragment key={at}>
            {leak.kind !== all[at - 1]?.kind && <h3>{leak.kind}</h3>}
            <Secret leak={leak} />
          </Fragment>
        ))}
      </div>
      {scan && (
        <p className="status-line">{report ? leakSummary(report) : scanProgress(scan.done, scan.total)}</p>
      )}
    </Dialog>
  );
}

export const showSecrets = (): Promise<unknown> =>
  ask((answer) => <SecretsDialog onClose={() => answer()} />);
