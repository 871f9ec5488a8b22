import { RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../components/button.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';

export function FetchListButton({ profile }: { readonly profile: string }) {
  const [isFetching, setIsFetching] = useState(false);
  function fetchList(): Promise<void> {
    setIsFetching(true);
    return api.call('agentList.fetch', { profile }).finally(() => setIsFetching(false));
  }
  return (
    <Button
      tone="quiet"
      icon={RefreshCw}
      disabled={isFetching}
      title="Start the agent and fetch its list"
      onClick={() => attempt(fetchList)}
    >
      {isFetching ? 'Fetching…' : 'Fetch list'}
    </Button>
  );
}
