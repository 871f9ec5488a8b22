// Bundles the program into the folder given as the argument, by default dist/.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');
const { dependencies, version } = require('../package.json');

const root = path.dirname(__dirname);
// Needed by every command, and quicker to start as part of the bundle. The rest load when first used.
const INLINED = new Set(['commander', 'get-east-asian-width']);
const outdir = path.resolve(root, process.argv[2] ?? 'dist');

// The server bundles the web app anew when it is next wanted.
fs.rmSync(path.join(outdir, 'web'), { recursive: true, force: true });

// The launcher's compiled code is of the old bundle.
for (const name of fs.existsSync(outdir) ? fs.readdirSync(outdir) : [])
  if (name.endsWith('.cache')) fs.rmSync(path.join(outdir, name), { force: true });

buildSync({
  absWorkingDir: root,
  entryPoints: {
    cli: 'src/apps/cli/main.ts',
    'scripted-agent': 'src/apps/scripted-agent/main.ts',
    server: 'src/apps/server/main.ts',
    worker: 'src/core/history/refresh/worker.ts',
  },
  outdir,
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'cjs',
  minifyWhitespace: true,
  minifySyntax: true,
  external: Object.keys(dependencies).filter((name) => !INLINED.has(name)),
  supported: { 'dynamic-import': false },
  define: { BUILD: JSON.stringify({ version, root }) },
  // The bundle may lie in a cache folder, far from node_modules.
  banner: { js: `require = require('node:module').createRequire(${JSON.stringify(__filename)});` },
  logLevel: 'warning',
});
