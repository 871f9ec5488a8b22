import './styles/tokens.css';
import './styles/base.css';
import { createRoot } from 'react-dom/client';
import { messageOf } from '../../core/base/errors.ts';
import { api, connect } from './server/connection.ts';
import { openOfflineStore } from './server/offline-store.ts';
import { App } from './shell/app.tsx';
import { LockedOut } from './shell/locked-out.tsx';
import { enterPlace } from './shell/place.ts';
import { recoverOfflineDrafts } from './shell/use-draft.ts';

const root = createRoot(document.querySelector('#app') ?? document.body);
const isNewLink = location.hash !== '';

// A new link pasted over this page changes only the fragment.
addEventListener('hashchange', () => location.reload());

connect()
  .then(async () => {
    const [caller] = await Promise.all([api.call('server.caller'), openOfflineStore()]);
    await Promise.all([recoverOfflineDrafts(), enterPlace(isNewLink, caller.cwd)]);
    root.render(<App caller={caller} />);
  })
  .catch((error: unknown) => root.render(<LockedOut reason={messageOf(error)} />));
