// Reads an export of any size, however it is laid out: messages and blocks go to a spool as they arrive.
import fs from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { JSONParser, type ParsedElementInfo, TokenType } from '@streamparser/json';
import { codeOf, messageOf } from '../../base/errors.ts';
import { object, time } from '../../base/json.ts';
import { EXPORT_FORMAT, EXPORT_VERSION } from '../export/format.ts';
import { blockSchema, entrySchema, type ExportEntry, exportSchema, messageSchema } from '../export/schema.ts';
import { checked, Fault } from './fault.ts';
import { Spool } from './spool.ts';

/** Of what is in memory at one time: a message, or a session without its messages and blocks. */
const MAX_HELD_CHARACTERS = 128 * 1024 * 1024;
const MAX_VALUES_HELD = 2_000_000;
const MAX_DEPTH = 256;

const NOT_AN_EXPORT = 'is not a Rethread export. Only the JSON that "rethread export" writes can be imported';

export type OnEntry = (entry: ExportEntry, spool: Spool, where: string) => void;

class ExportParser {
  root?: unknown;
  readonly #json = new JSONParser({ stringBufferSize: 1 << 16 });
  readonly #spoolStem: string;
  readonly #onEntry: OnEntry;
  #spool?: Spool;
  #held = { characters: 0, values: 0 };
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
      spool.addRecord({ ...message, time: time(message.time) }, where);
    } else {
      this.#onEntry(checked(entrySchema, value, where), spool, where);
      this.close();
    }
    parent.pop();
    this.#held = { characters: 0, values: 0 };
  }

  /** A line at a time, to be able to say where the JSON breaks. */
  write(text: string): void {
    for (let from = 0; from < text.length;) {
      const end = text.indexOf('\n', from) + 1;
      const piece = text.slice(from, end || undefined);
      this.#held.characters += piece.length;
      try {
        this.#json.write(piece);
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
      if (end) this.#line++;
      from += piece.length;
    }
  }

  end(): void {
    if (this.#depth > 0) throw new Fault('The file', `is cut short, at line ${this.#line}`);
    if (object(this.root).format !== EXPORT_FORMAT) throw new Fault('The file', NOT_AN_EXPORT);
  }

  close(): void {
    this.#spool?.close();
    this.#spool = undefined;
  }
}

/** Calls `onEntry` for each session. What it was given counts only if this then resolves, with the deleted refs. */
export async function parseExport(file: string, spoolStem: string, onEntry: OnEntry): Promise<string[]> {
  const parser = new ExportParser(spoolStem, onEntry);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of fs.createReadStream(file, {
      highWaterMark: 1 << 18,
    }) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true });
      parser.write(decoder.decode(bytes, { stream: true }));
    }
    parser.end();
    return checked(exportSchema, parser.root, '').deleted ?? [];
  } catch (error) {
    if (codeOf(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new Fault('The file', 'is not UTF-8 or UTF-16 text');
  } finally {
    parser.close();
  }
}
