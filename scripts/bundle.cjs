// Bundles the program into the folder given as the argument, by default dist/.
const fs = require('node:fs');
const path = require('node:path');
const { build } = require('esbuild');
const { dependencies, version } = require('../package.json');
const { licensesOf } = require('./licenses.cjs');
const NATIVE_DEPENDENCIES = require('./native-dependencies.json');

const root = path.dirname(__dirname);
const outdir = path.resolve(root, process.argv[2] ?? 'dist');

// A bundle inside a package moves with it. One in a cache folder is far from node_modules, and names the way.
const rootFromBundle = fs.existsSync(path.join(outdir, '../package.json')) ? '..' : root;
const MANIFEST = `require('node:path').resolve(__dirname, ${JSON.stringify(rootFromBundle)}, 'package.json')`;
const REQUIRE_FROM_ROOT = `require('node:module').createRequire(${MANIFEST})`;

// `require.resolve` would load Node's resolver of package exports, at every start.
const SQLITE_FOLDER = `${REQUIRE_FROM_ROOT}.resolve.paths('@photostructure/sqlite')
  .map((folder) => folder + '/@photostructure/sqlite/dist').find(require('node:fs').existsSync)`;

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
      contents: fs
        .readFileSync(request.path, 'utf8')
        .replace('return __dirname;', `return ${SQLITE_FOLDER};`),
    }));
  },
};

/** esbuild leaves regular expressions as they are, and one such character doubles the text that V8 must hold. */
const asAscii = (code) =>
  code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const libraryFile = (specifier) => `libraries/${specifier.replaceAll('/', '+')}`;
const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];

/** Libraries that a bundle loads on first use. Each gets a bundle of its own. */
const separateLibraries = new Set();

const leaveOutLibraries = (inlined) => ({
  name: 'leave-out-libraries',
  setup(bundler) {
    const isLeftOut = (name) => name in dependencies && !inlined.includes(name);
    replaceImports(
      bundler,
      'native',
      /^[^.]/,
      ({ path: name }) => isLeftOut(name) && NATIVE_DEPENDENCIES.includes(name),
      (name) => `module.exports = ${REQUIRE_FROM_ROOT}('${name}');`,
    );
    bundler.onResolve({ filter: /^[^.]/ }, ({ path: specifier, kind }) => {
      if (kind === 'entry-point' || !isLeftOut(packageOf(specifier))) return undefined;
      separateLibraries.add(specifier);
      return { path: `./${libraryFile(specifier)}.cjs`, external: true };
    });
  },
});

async function write(options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    write: false,
    metafile: true,
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    format: 'cjs',
    minifyWhitespace: true,
    minifySyntax: true,
    supported: { 'dynamic-import': false },
    logLevel: 'warning',
    ...options,
  });
  for (const file of outputFiles) fs.writeFileSync(file.path, asAscii(file.text));
  return metafile;
}

const bundle = (entryPoints, inlined) =>
  write({
    entryPoints,
    outdir,
    outExtension: { '.js': '.cjs' },
    alias: { '@photostructure/sqlite': require.resolve('@photostructure/sqlite') },
    plugins: [quickImports, leaveOutLibraries(inlined)],
    define: { BUILD: JSON.stringify({ version, root: rootFromBundle }) },
  });

const bundleLibrary = (specifier) =>
  write({
    stdin: { contents: `module.exports = require('${specifier}');`, resolveDir: root },
    outfile: path.join(outdir, `${libraryFile(specifier)}.cjs`),
  });

async function finish(programs) {
  const libraries = await Promise.all([...separateLibraries].map(bundleLibrary));
  fs.writeFileSync(path.join(outdir, 'LICENSES.txt'), licensesOf([...programs, ...libraries], root));
}

fs.mkdirSync(path.join(outdir, 'libraries'), { recursive: true });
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
])
  .then(finish)
  .catch((error) => {
    // esbuild has printed its own errors.
    if (!error.errors) console.error(error.message);
    process.exitCode = 1;
  });
