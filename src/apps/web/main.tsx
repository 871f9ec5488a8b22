import './styles/tokens.css';
import './styles/base.css';
import { createRoot } from 'react-dom/client';
import { messageOf } from '../../core/base/errors.ts';
import { attempt } from './components/toast.tsx';
import { api, connect } from './server/connection.ts';
import { App } from './shell/app.tsx';
import { LockedOut } from './shell/locked-out.tsx';
import { recoverOfflineDrafts } from './shell/offline-drafts.ts';
import { enterPlace } from './shell/place.ts';
import { followRestart, reopenDialogs } from './shell/restart.ts';

const root = createRoot(document.querySelector('#app') ?? document.body);
const isNewLink = location.hash !== '';

// A new link pasted over this page changes only the fragment.
addEventListener('hashchange', () => location.reload());

connect()
  .then(async () => {
    const { place: carried, ...caller } = await api.call('server.caller');
    attempt(() => followRestart(caller.cwd));
    await Promise.all([recoverOfflineDrafts(carried?.drafts), enterPlace(isNewLink, carried)]);
    root.render(<App caller={caller} />);
    reopenDialogs(carried);
  })
  .catch((error: unknown) => root.render(<LockedOut reason={messageOf(error)} />));
