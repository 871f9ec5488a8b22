// The items of a response, in the order in which the panel showed them, as messages.
import { flatText, type JsonObject, list, object, objects, string } from '../../base/json.ts';
import { isSamePath } from '../../base/paths.ts';
import type { Part } from '../../session/model.ts';
import { pathOfUri } from '../toolkit/editor-workspaces.ts';
import type { EntryWriter, NewMessage } from '../toolkit/entry-writer.ts';
import { nameSet, noticePart } from '../toolkit/parts.ts';
import { appliedPart, calledPart, markdownText, modelCalls, shownPart, takeCall } from './tools.ts';

const EDIT_ITEMS = nameSet('textEditGroup notebookEditGroup');
/** Progress, buttons and other furniture of the panel. */
const UNSPOKEN_ITEMS = nameSet(`undoStop codeblockUri prepareToolInvocation progressMessage progressTask
  progressTaskSerialized mcpServersStarting confirmation command elicitation elicitationSerialized extensions treeData
  multiDiffData workspaceEdit pullRequest hook disabledClaudeHooks clearToPreviousToolInvocation info
  systemNotification autoModeResolution`);
/** Called by another tool, not by the model. */
const INNER_TOOL = /^vscode_\w+_(?:internal|confirmation)$/;

function referenceText({ name, inlineReference }: JsonObject): string {
  const target = object(inlineReference);
  const label =
    string(name ?? target.name) ??
    string(object(target.uri ?? target).path)
      ?.split('/')
      .at(-1);
  return label ? `\`${label}\`` : '';
}

/** An edit is shown between two fences, which may have been joined with the words around them. */
function withoutFences(items: readonly JsonObject[], at: number): string {
  let text = markdownText(items[at]?.content ?? items[at]);
  if (EDIT_ITEMS.has(items[at - 1]?.kind)) text = text.replace(/^\n`{3,}\n/, '');
  const next = items.slice(at + 1, at + 4).find(({ kind }) => kind !== 'undoStop' && kind !== 'codeblockUri');
  return EDIT_ITEMS.has(next?.kind) ? text.replace(/\n`{3,20}\n$/, '') : text;
}

type Place = Pick<NewMessage, 'time' | 'model' | 'order'> & { readonly id: string };

/** Gathers parts into a message for each step of the model: words, then the calls that follow them. */
class Steps {
  #parts: Part[] = [];
  #count = 0;
  readonly #place: Place;
  readonly #out: EntryWriter;
  time?: number;

  constructor(place: Place, out: EntryWriter) {
    this.#place = place;
    this.#out = out;
    this.time = place.time;
  }

  #next(): Place {
    return { ...this.#place, id: `${this.#place.id}-${++this.#count}`, time: this.time };
  }

  add(part: Part): void {
    this.#parts.push(part);
  }

  say(type: 'text' | 'reasoning', text: string): void {
    const last = this.#parts.at(-1);
    if (last?.type === type) this.#parts.splice(-1, 1, { type, text: last.text + text });
    else if (text.trim()) {
      if (last?.type === 'tool') this.end();
      this.add({ type, text });
    }
  }

  answer(typed: readonly string[]): void {
    this.end();
    this.#out.interject(typed, this.#next());
  }

  end(): void {
    if (this.#parts.length > 0) this.#out.message({ ...this.#next(), role: 'assistant', parts: this.#parts });
    this.#parts = [];
  }
}

export function readReply(
  request: JsonObject,
  place: Place,
  { isInTurn, endedAt }: { isInTurn: boolean; endedAt?: number },
  out: EntryWriter,
): void {
  const { response, result } = request;
  const items = (Array.isArray(response) ? list(response) : [response]).map((item) =>
    typeof item === 'string' ? { value: item } : object(item),
  );
  const waiting = modelCalls(object(object(result).metadata));
  const edited = waiting.flatMap((call) => {
    const part = calledPart(call);
    return part.type === 'tool' ? (part.files ?? []).filter(({ action }) => action === 'edit') : [];
  });
  const lastCall = items.findLastIndex(({ kind }) => kind === 'toolInvocationSerialized');
  const steps = new Steps(place, out);
  const addUnshown = () => waiting.splice(0).forEach((call) => steps.add(calledPart(call)));
  if (lastCall < 0) addUnshown();

  for (const [at, item] of items.entries()) {
    switch (item.kind) {
      case undefined:
      case 'markdownContent':
      case 'markdownVuln':
        steps.say('text', withoutFences(items, at));
        break;
      case 'inlineReference':
        steps.say('text', referenceText(item));
        break;
      case 'thinking':
        steps.say('reasoning', flatText(item.value));
        break;
      case 'toolInvocationSerialized': {
        const call = takeCall(waiting, item);
        steps.time = call?.time ?? steps.time;
        if (call) steps.add(calledPart(call, item));
        else if (!INNER_TOOL.test(String(item.toolId))) steps.add(shownPart(item, !isInTurn));
        if (at === lastCall) addUnshown();
        break;
      }
      case 'textEditGroup':
      case 'notebookEditGroup':
      case 'externalEdit': {
        const file = pathOfUri(item.uri);
        // The chat may be from a disk that ignores case, where the editor spells a name as the file has it.
        if (file && !edited.some(({ path }) => isSamePath(path.toLowerCase(), file.toLowerCase())))
          steps.add(appliedPart(file, item.edits));
        break;
      }
      case 'questionCarousel':
        steps.answer(Object.values(object(item.data)).flatMap((answer) => flatText(answer) || []));
        break;
      case 'warning':
        steps.add(noticePart('info', markdownText(item.content)));
        break;
      default:
        if (!UNSPOKEN_ITEMS.has(item.kind)) out.unknown('response', item.kind);
    }
  }
  steps.time = (!isInTurn && endedAt) || steps.time;
  steps.end();
  // Links in a reply are relative to the workspace's folder, which is the only trace of it on a remote server.
  const base = objects(response).find(({ baseUri }) => string(object(baseUri).path)?.endsWith('/'));
  out.note({ cwd: pathOfUri(base?.baseUri) });
}
