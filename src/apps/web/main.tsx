import './styles/tokens.css';
import './styles/base.css';
import { createRoot } from 'react-dom/client';
import { messageOf } from '../../core/base/errors.ts';
import { api, connect } from './server/connection.ts';
import { App } from './shell/app.tsx';
import { LockedOut } from './shell/locked-out.tsx';
import { recoverOfflineDrafts } from './shell/offline-drafts.ts';
import { shownWorktree } from './shell/workbench.ts';

const root = createRoot(document.querySelector('#app') ?? document.body);

// A new link pasted over this page changes only the fragment.
addEventListener('hashchange', () => location.reload());

connect()
  .then(async () => {
    const [caller] = await Promise.all([api.call('server.caller'), recoverOfflineDrafts()]);
    // An editor's panel is about the editor's folder.
    shownWorktree.value = await api.call('projects.enter', { staysHere: location.pathname !== '/' });
    root.render(<App caller={caller} />);
  })
  .catch((error: unknown) => root.render(<LockedOut reason={messageOf(error)} />));
