import { installService, uninstallService } from '../../../core/service/service.ts';
import { withHistory } from '../open-history.ts';
import { printJson, tell } from '../output.ts';

const listed = (summary: string, files: readonly string[]) => [summary, ...files].join('\n  ');

/** It reads first, so that stores which only this environment leads to are remembered. */
export function install({ json }: { json?: boolean }): Promise<void> {
  return withHistory({}, ({ env, settings }) => {
    const files = installService(env);
    if (json) printJson({ installed: true, files });
    else
      tell(
        listed('Rethread now keeps new sessions every hour. "rethread service uninstall" removes:', files),
      );
    if (!settings.session.autoSave) tell('session.autoSave is off, so only favorites are kept.');
  });
}

export function uninstall({ json }: { json?: boolean }): void {
  const files = uninstallService(process.env);
  if (json) printJson({ installed: false, files });
  else tell(files.length > 0 ? listed('Removed the service:', files) : 'The service is not installed.');
}
