// Reads an export of any size, however it is laid out: messages and blocks go to a spool as they arrive.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { JSONParser, type ParsedElementInfo, TokenType } from '@streamparser/json';
import { codeOf, messageOf } from '../../base/errors.ts';
import { object, parseJson, time } from '../../base/json.ts';
import { EXPORT_FORMAT, EXPORT_VERSION } from '../export/format.ts';
import {
  blockSchema,
  entrySchema,
  type ExportEntry,
  type ExportHeader,
  exportSchema,
  messageSchema,
} from '../export/schema.ts';
import { checked, Fault } from './fault.ts';
import { Spool } from './spool.ts';

/** Of what is in memory at one time: a message, or a session without its messages and blocks. */
const MAX_HELD_CHARACTERS = 128 * 1024 * 1024;
const MAX_VALUES_HELD = 2_000_000;
const MAX_DEPTH = 256;
/** Inside the file, its sessions, a session, and one of that one's lists. */
const ITEM_DEPTH = 4;
const LONGEST_QUICK_LINE = 8 * 1024 * 1024;

const NOT_AN_EXPORT = 'is not a Rethread export. Only the JSON that "rethread export" writes can be imported';

export type OnEntry = (entry: ExportEntry, spool: Spool, where: string) => void;

/** With those inside it. Infinite if it is nested more deeply than allowed. */
function countValues(value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null) return 1;
  if (depth >= MAX_DEPTH) return Infinity;
  return Object.values(value).reduce((count: number, inner) => count + countValues(inner, depth + 1), 1);
}

class ExportParser {
  root?: unknown;
  readonly #json = new JSONParser({ stringBufferSize: 1 << 16 });
  readonly #spoolStem: string;
  readonly #onEntry: OnEntry;
  #spool?: Spool;
  #held = { characters: 0, values: 0 };
  /** The end of the text so far, while its line may still be read whole. */
  #unfinished = '';
  #isMidLine = false;
  /** What the empty object that the JSON parser is being given stands for. */
  #standsFor?: unknown;
  #line = 1;
  #depth = 0;
  #hasBegun = false;
  /** Tells this program's errors from the JSON parser's. */
  #isHandling = false;

  constructor(spoolStem: string, onEntry: OnEntry) {
    this.#spoolStem = spoolStem;
    this.#onEntry = onEntry;
    this.#json.onToken = ({ value, token }) => {
      if (token <= TokenType.RIGHT_BRACKET) this.#depth += value === '{' || value === '[' ? 1 : -1;
      this.#hasBegun ||= this.#depth > 0;
      if (this.#depth > MAX_DEPTH)
        throw new Fault(`Line ${this.#line}`, `is nested more than ${MAX_DEPTH} deep`);
    };
    this.#json.onValue = (element) => {
      this.#isHandling = true;
      if (this.#standsFor)
        Object.defineProperties(element.value, Object.getOwnPropertyDescriptors(this.#standsFor));
      this.#standsFor = undefined;
      this.#take(element);
      this.#isHandling = false;
    };
  }

  #take({ value, key, parent, stack }: ParsedElementInfo): void {
    this.#held.values++;
    if (stack.length === 0) this.root = value;
    if (
      stack.length === 1 &&
      key === 'version' &&
      object(parent).format === EXPORT_FORMAT &&
      Number(value) > EXPORT_VERSION
    )
      throw new Fault(
        'The file',
        `has version ${Number(value)}, from a newer Rethread. Upgrade to import it`,
      );
    if (stack[1]?.key !== 'sessions' || !Array.isArray(parent)) return;
    const list = stack.length === 4 ? stack[3]?.key : undefined;
    if (stack.length !== 2 && list !== 'messages' && list !== 'blocks') return;

    const spool = (this.#spool ??= new Spool(this.#spoolStem));
    const where = list ? `sessions[${stack[2]?.key}].${list}[${key}]` : `sessions[${key}]`;
    if (list === 'blocks') spool.addBlock(checked(blockSchema, value, where), where);
    else if (list === 'messages') {
      const message = checked(messageSchema, value, where);
      spool.addMessage({ ...message, time: time(message.time) }, where);
    } else {
      this.#onEntry(checked(entrySchema, value, where), spool, where);
      this.close();
    }
    parent.pop();
    this.#held = { characters: 0, values: 0 };
  }

  /** An export has a message or block on each line, which `JSON.parse` reads many times as fast. */
  #shortened(line: string): string {
    if (this.#isMidLine || this.#depth !== ITEM_DEPTH || !line.startsWith('{')) return line;
    const ending = /\}(,?\r?\n)$/.exec(line.slice(-4))?.[1];
    const value = ending && parseJson(line.slice(0, -ending.length));
    const count = value ? countValues(value, this.#depth) : Infinity;
    if (count > MAX_VALUES_HELD) return line;
    this.#held.values += count - 1;
    this.#standsFor = value;
    return `{}${ending}`;
  }

  /** A line at a time, to be able to say where the JSON breaks. */
  write(text: string): void {
    for (let from = 0; from < text.length;) {
      const end = text.indexOf('\n', from) + 1;
      this.#unfinished += text.slice(from, end || undefined);
      from = end || text.length;
      const mayBeQuick =
        !this.#isMidLine && this.#depth === ITEM_DEPTH && this.#unfinished.length < LONGEST_QUICK_LINE;
      if (end || !mayBeQuick) this.#parseUnfinished();
    }
  }

  #parseUnfinished(): void {
    const piece = this.#unfinished;
    this.#unfinished = '';
    this.#held.characters += piece.length;
    try {
      this.#json.write(this.#shortened(piece));
    } catch (error) {
      if (this.#isHandling || error instanceof Fault) throw error;
      if (!this.#hasBegun) throw new Fault('The file', NOT_AN_EXPORT);
      throw new Fault(
        `Line ${this.#line}`,
        `is not valid JSON: ${messageOf(error)
          .replace(/ (?:at (?:chunk )?position|in state) .*/s, '')
          .slice(0, 80)}`,
      );
    }
    if (this.#held.characters > MAX_HELD_CHARACTERS || this.#held.values > MAX_VALUES_HELD)
      throw new Fault(
        `Line ${this.#line}`,
        'is part of a value that is too large: docs/export.md has the limits',
      );
    this.#isMidLine = !piece.endsWith('\n');
    if (!this.#isMidLine) this.#line++;
  }

  end(): void {
    if (this.#unfinished) this.#parseUnfinished();
    if (this.#depth > 0) throw new Fault('The file', `is cut short, at line ${this.#line}`);
    if (object(this.root).format !== EXPORT_FORMAT) throw new Fault('The file', NOT_AN_EXPORT);
  }

  close(): void {
    this.#spool?.close();
    this.#spool = undefined;
  }
}

/** Calls `onEntry` for each session. What it was given counts only if this then resolves, with the file's other fields. */
export async function parseExport(
  input: AsyncIterable<Buffer>,
  spoolStem: string,
  onEntry: OnEntry,
): Promise<ExportHeader> {
  const parser = new ExportParser(spoolStem, onEntry);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of input) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true });
      parser.write(decoder.decode(bytes, { stream: true }));
    }
    parser.end();
    return checked(exportSchema, parser.root, '');
  } catch (error) {
    if (codeOf(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new Fault('The file', 'is not UTF-8 or UTF-16 text');
  } finally {
    parser.close();
  }
}
