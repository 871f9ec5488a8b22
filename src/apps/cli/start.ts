// Runs the command's bundle as `require` would, but with the code that V8 compiled for this command last time.
import fs from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';
import zlib from 'node:zlib';
import type * as Places from '../../core/base/places.ts';

const FINDING = ['list', 'search', 'show', 'refresh'];
/** These are quicker from the bundle that holds the large libraries too. */
const NEED_LIBRARIES = ['mcp', 'export', 'import', 'ui', 'chat', 'status', 'stop', 'tab'];
const WRONG_USAGE = 2;
/** Saved code follows its checksum. V8 checks little more than its length, and ends the process on damaged code. */
const HEADER_BYTES = 8;

function bundleFor(command: string): string {
  if (FINDING.includes(command)) return 'commands-finding.cjs';
  return NEED_LIBRARIES.includes(command) ? 'commands-with-libraries.cjs' : 'commands.cjs';
}

/** Beside the bundles, unless they are not the user's own, as after an install by root. */
function compiledCodeFolder(): string {
  try {
    fs.accessSync(__dirname, fs.constants.W_OK);
    return __dirname;
  } catch {
    const { findPlaces }: typeof Places = require('../../core/base/places.ts');
    return path.join(findPlaces(process.env).cache, 'program');
  }
}

function loadCompiledCode(file: string): Buffer | undefined {
  try {
    const saved = fs.readFileSync(file);
    const code = saved.subarray(HEADER_BYTES);
    return saved.readUInt32LE() === zlib.crc32(code, bundleStamp) ? code : undefined;
  } catch {
    // There is none yet, or it is another user's.
    return undefined;
  }
}

function saveCompiledCode(script: Script, file: string): void {
  const draft = `${file}.${process.pid}`;
  try {
    const [header, code] = [Buffer.alloc(HEADER_BYTES), script.createCachedData()];
    header.writeUInt32LE(zlib.crc32(code, bundleStamp));
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, Buffer.concat([header, code]), { mode: 0o600 });
    fs.renameSync(draft, file);
  } catch {
    // A folder that cannot be written only means compiling each time.
  }
}

const word = process.argv[2] ?? 'picker';
const command = /^[a-z][a-z-]{1,15}$/.test(word) ? word : 'help';
const bundle = path.join(__dirname, bundleFor(command));
/** Part of the checksum, so that code compiled from another bundle is refused. */
const bundleStamp = zlib.crc32(`${bundle} ${fs.statSync(bundle).ctimeMs}`);
const cacheFile = path.join(
  compiledCodeFolder(),
  `${path.basename(bundle)}.${command}-${process.version}.cache`,
);
const cachedData = loadCompiledCode(cacheFile);
const source = `(function (require, __filename, __dirname) {${fs.readFileSync(bundle, 'latin1')}\n})`;
const script = new Script(source, { filename: bundle, cachedData });
// Help and mistakes compile too little of a command, and a mistyped one needs no file.
if (!cachedData || script.cachedDataRejected)
  process.once('exit', (code) => {
    if (code !== WRONG_USAGE && (command === 'help' || !process.argv.includes('--help')))
      saveCompiledCode(script, cacheFile);
  });
(script.runInThisContext() as (...context: unknown[]) => void)(require, bundle, __dirname);
