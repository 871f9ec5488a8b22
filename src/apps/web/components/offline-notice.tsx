import { isOffline } from '../server/connection.ts';
import { Banner } from './notices.tsx';

export function OfflineNotice() {
  return (
    isOffline.use() && (
      <Banner tone="danger">
        The server has stopped. Run <code>rethread ui</code>: its link carries on from here, with your tabs.
      </Banner>
    )
  );
}
