// Bundles the program into the folder given as the argument, by default dist/.
const fs = require('node:fs');
const path = require('node:path');
const { build } = require('esbuild');
const { dependencies, version } = require('../package.json');

const root = path.dirname(__dirname);
const outdir = path.resolve(root, process.argv[2] ?? 'dist');

// A library starts several times quicker as part of a bundle, but slows that bundle's other commands a little.
const COMMON_LIBRARIES = [
  '@photostructure/sqlite',
  'commander',
  'cross-spawn',
  'get-east-asian-width',
  'read-cmd-shim',
  'strip-json-comments',
  'tokenx',
];
const LARGE_LIBRARIES = ['@modelcontextprotocol/server', 'markdown-it', 'ws', 'zod'];

/** Has the imports that match a filter resolve to generated code. */
function replaceImports(bundler, namespace, filter, applies, contents) {
  bundler.onResolve({ filter }, (request) =>
    request.namespace !== namespace && applies(request) ? { path: request.path, namespace } : undefined,
  );
  bundler.onLoad({ filter, namespace }, (request) => ({ contents: contents(request.path) }));
}

const quickImports = {
  name: 'quick-imports',
  setup(bundler) {
    // esbuild would copy a built-in module's hundred properties anew for each file that imports it.
    replaceImports(
      bundler,
      'built-in',
      /^node:(?:fs|path|zlib)$/,
      ({ kind, importer }) => kind === 'import-statement' && importer.endsWith('.ts'),
      (name) => `export default process.getBuiltinModule('${name}');`,
    );
    // Commander loads it for subcommands that are programs of their own, and there are none.
    replaceImports(
      bundler,
      'unused',
      /^node:child_process$/,
      ({ importer }) => importer.includes(path.join('node_modules', 'commander')),
      () => 'module.exports = {};',
    );
    // The SQLite driver looks for its addon from its own folder.
    bundler.onLoad({ filter: /@photostructure[\\/]sqlite[\\/]dist[\\/]index\.cjs$/ }, (request) => ({
      contents: `const __dirname = ${JSON.stringify(path.dirname(request.path))};${fs.readFileSync(request.path, 'utf8')}`,
    }));
  },
};

/** esbuild leaves regular expressions as they are, and one such character doubles the text that V8 must hold. */
const asAscii = (code) =>
  code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

async function bundle(entryPoints, inlined) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    outExtension: { '.js': '.cjs' },
    write: false,
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    format: 'cjs',
    minifyWhitespace: true,
    minifySyntax: true,
    external: Object.keys(dependencies).filter((name) => !inlined.includes(name)),
    alias: { '@photostructure/sqlite': require.resolve('@photostructure/sqlite') },
    plugins: [quickImports],
    supported: { 'dynamic-import': false },
    define: { BUILD: JSON.stringify({ version, root }) },
    // The bundle may lie in a cache folder, far from node_modules.
    banner: { js: `require = require('node:module').createRequire(${JSON.stringify(__filename)});` },
    logLevel: 'warning',
  });
  for (const file of outputFiles) fs.writeFileSync(file.path, asAscii(file.text));
}

fs.mkdirSync(outdir, { recursive: true });
// The server bundles the web app anew when it is next wanted, and the compiled code is of the old bundles.
for (const name of fs.readdirSync(outdir))
  if (name === 'web' || name.endsWith('.cache'))
    fs.rmSync(path.join(outdir, name), { recursive: true, force: true });

Promise.all([
  bundle(
    {
      cli: 'src/apps/cli/start.ts',
      commands: 'src/apps/cli/main.ts',
      'commands-finding': 'src/apps/cli/main-finding.ts',
      'scripted-agent': 'src/apps/scripted-agent/main.ts',
      'search-worker': 'src/core/history/search-worker.ts',
      worker: 'src/core/ingest/worker.ts',
    },
    COMMON_LIBRARIES,
  ),
  bundle({ 'commands-with-libraries': 'src/apps/cli/main.ts', server: 'src/apps/server/main.ts' }, [
    ...COMMON_LIBRARIES,
    ...LARGE_LIBRARIES,
  ]),
]).catch((error) => {
  // esbuild has printed its own errors.
  if (!error.errors) console.error(error.message);
  process.exitCode = 1;
});
