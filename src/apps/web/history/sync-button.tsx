import { RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../components/button.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';

export function SyncButton({ profile }: { readonly profile: string }) {
  const [isSyncing, setIsSyncing] = useState(false);
  function sync(): Promise<void> {
    setIsSyncing(true);
    return api.call('agentList.sync', { profile }).finally(() => setIsSyncing(false));
  }
  return (
    <Button
      tone="quiet"
      icon={RefreshCw}
      disabled={isSyncing}
      title="Start the agent and fetch its list"
      onClick={() => attempt(sync)}
    >
      {isSyncing ? 'Syncing…' : 'Sync'}
    </Button>
  );
}
