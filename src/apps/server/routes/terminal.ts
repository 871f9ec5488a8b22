import * as z from 'zod';
import { expandHome } from '../../../core/base/places.ts';
import { call, stream, watch } from '../route.ts';

/** Every terminal is named by its tab. */
const Tab = z.object({ id: z.string() });
/** A window names each of its views. */
const View = Tab.extend({ viewer: z.string() });
const Size = z.object({ cols: z.int().min(2).max(2000), rows: z.int().min(1).max(1000) });
const colour = z.string().regex(/^#[\da-f]{6}$/i);

export const terminalRoutes = {
  'terminal.watch': watch(Tab, ({ id }, { terminals, signal }) => terminals.watch(id, signal)),

  /** The last screen, and then output. Answer each frame with `terminal.taken`. It starts nothing. */
  'terminal.frames': stream(View, async function* ({ id, viewer }, { terminals, signal }) {
    const terminal = terminals.get(id);
    signal.addEventListener('abort', () => terminal.fit(viewer, undefined), { once: true });
    await terminal.loaded;
    yield* terminal.screen.frames(viewer, signal);
  }),

  'terminal.taken': call(View, ({ id, viewer }, { terminals }) => terminals.find(id)?.screen.taken(viewer)),

  /** The window that was used last decides. */
  'terminal.fit': call(
    Tab.extend({
      viewer: z.string().default(''),
      usedAt: z.number().default(Date.now),
      size: Size,
      colours: z.object({ foreground: colour, background: colour }).optional(),
    }),
    ({ id, viewer, ...fit }, { terminals }) => terminals.find(id)?.fit(viewer, fit),
  ),

  'terminal.start': call(Tab, ({ id }, { terminals, caller }) => terminals.get(id).start(caller.env)),

  /** `isBinary`: each character is a byte, as in the older mouse reports. */
  'terminal.input': call(
    Tab.extend({ data: z.string(), isBinary: z.boolean().optional() }),
    ({ id, data, isBinary }, { terminals }) =>
      terminals.find(id)?.input(isBinary ? Buffer.from(data, 'latin1') : data),
  ),

  'terminal.take': call(
    Tab.extend({ offer: z.string(), cwd: z.string().optional() }),
    ({ id, offer, cwd }, { terminals, caller, history }) =>
      terminals.get(id).take(offer, caller.env, cwd && expandHome(cwd, history.places.home)),
  ),

  'terminal.dismiss': call(Tab, ({ id }, { terminals }) => terminals.get(id).dismiss()),
};
