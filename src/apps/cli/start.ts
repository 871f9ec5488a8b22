// Runs the command's bundle as `require` would, but with the code that V8 compiled for this command last time.
import fs from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';

const FINDING = ['list', 'search', 'show', 'refresh'];
/** These are quicker from the bundle that holds the large libraries too. */
const NEED_LIBRARIES = ['mcp', 'export', 'import', 'ui', 'chat', 'status', 'stop', 'tab'];
const WRONG_USAGE = 2;

function bundleFor(command: string): string {
  if (FINDING.includes(command)) return 'commands-finding.cjs';
  return NEED_LIBRARIES.includes(command) ? 'commands-with-libraries.cjs' : 'commands.cjs';
}

function saveCompiledCode(script: Script, file: string): void {
  const draft = `${file}.${process.pid}`;
  try {
    fs.writeFileSync(draft, script.createCachedData(), { mode: 0o600 });
    fs.renameSync(draft, file);
  } catch {
    // A folder that cannot be written only means compiling each time.
  }
}

const word = process.argv[2] ?? 'picker';
const command = /^[a-z][a-z-]{1,15}$/.test(word) ? word : 'help';
const bundle = path.join(__dirname, bundleFor(command));
const cacheFile = `${bundle}.${command}-${process.version}-${fs.statSync(bundle).mtimeMs}.cache`;
const cachedData = fs.existsSync(cacheFile) ? fs.readFileSync(cacheFile) : undefined;
const source = `(function (require, __filename, __dirname) {${fs.readFileSync(bundle, 'latin1')}\n})`;
const script = new Script(source, { filename: bundle, cachedData });
// Help and mistakes compile too little of a command, and a mistyped one needs no file.
if (!cachedData || script.cachedDataRejected)
  process.once('exit', (code) => {
    if (code !== WRONG_USAGE && (command === 'help' || !process.argv.includes('--help')))
      saveCompiledCode(script, cacheFile);
  });
(script.runInThisContext() as (...context: unknown[]) => void)(require, bundle, __dirname);
