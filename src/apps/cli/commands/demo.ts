import { createDemoHome } from '../../demo/demo-home.ts';
import { exitsOnSignals } from '../../terminal/signals.ts';
import { list } from './list.ts';
import { pick } from './pick.ts';
import type { UiOptions } from './server.ts';

/** From here on, this process knows no home but the made-up one, which goes when it ends. */
async function enterDemo(): Promise<void> {
  for (const [signal, listener] of exitsOnSignals()) process.on(signal, listener);
  const { env, cwd } = await createDemoHome(process.env);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
}

export async function demo({ ui, json, open }: UiOptions & { ui?: boolean }): Promise<void> {
  const desktop = { ...process.env };
  await enterDemo();
  if (ui) return (await import('./server.ts')).uiUntilInterrupted({ json, open }, desktop);
  // A refresh in the background could outlive the home.
  await (json
    ? list([], { json, refresh: false })
    : pick({ refresh: false, banner: 'demo: made-up sessions' }));
}
