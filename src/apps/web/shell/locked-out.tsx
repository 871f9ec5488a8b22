import { KeyRound } from 'lucide-react';
import { Empty } from '../components/notices.tsx';

export function LockedOut({ reason }: { readonly reason: string }) {
  return (
    <main className="shell">
      <h1 className="visually-hidden">Rethread</h1>
      <Empty icon={KeyRound} title="Open Rethread from a terminal">
        <p>{reason}</p>
        <p>
          Run <code>rethread ui</code> for a new link. Your tabs are kept.
        </p>
      </Empty>
    </main>
  );
}
