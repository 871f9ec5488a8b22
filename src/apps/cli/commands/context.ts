import { RethreadError } from '../../../core/base/errors.ts';
import { plain } from '../../../core/base/plain-text.ts';
import { switchItems } from '../../../core/context/choices.ts';
import type { MessagePlace } from '../../../core/context/messages.ts';
import { contextPack, type PackItem, renderPack } from '../../../core/context/pack.ts';
import { aboutTokens, withCommas } from '../../../core/session/labels.ts';
import { plainLine } from '../../terminal/text.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, style, withIndexProgress } from '../output.ts';

interface ContextOptions extends ReadingOptions {
  readonly on?: readonly string[];
  readonly off?: readonly string[];
  readonly file?: readonly string[];
  readonly message?: readonly string[];
  readonly about?: string;
  readonly print?: boolean;
}

function placeOf(text: string): MessagePlace {
  const [, ref, messageId] = /^(.+?)#(.+)$/.exec(text) ?? [];
  if (!ref || !messageId) throw new RethreadError('usage', `--message takes REF#ID, not "${text}".`);
  return { ref, messageId };
}

function itemLine({ id, label, tokens, isOn, problem }: PackItem): string {
  const state = isOn ? style.good('on ') : style.dim('off');
  const notes = [`[${id}]`, problem].filter(Boolean).join(' ');
  return `${state} ${withCommas(tokens).padStart(7)}  ${plainLine(label)}  ${style.dim(plainLine(notes))}`;
}

export function context(options: ContextOptions): Promise<void> {
  const { on = [], off = [], file = [], message = [] } = options;
  const attachments = [...file.map((path) => ({ path })), ...message.map(placeOf)];
  const folder = process.cwd();
  return withHistory(options, async (history) => {
    switchItems(
      history,
      folder,
      [...on, ...off].map((id) => [id, !off.includes(id)]),
    );
    const pack = await withIndexProgress((onProgress) =>
      contextPack(history, folder, { attachments, draft: options.about, onlyOn: options.print, onProgress }),
    );
    const text = renderPack(pack);
    if (options.json) return printJson({ ...pack, text });
    if (options.print) return print(process.stdout.isTTY ? plain(text) : text);
    print(pack.items.map(itemLine).join('\n'));
    print(
      `The next prompt carries ${aboutTokens(pack.tokens)}. --print shows them; --on and --off switch an item.`,
    );
  });
}
