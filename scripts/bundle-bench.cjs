// Bundles the benchmark into dist/, beside the server and the worker that it starts.
const path = require('node:path');
const { buildSync } = require('esbuild');
const { dependencies, devDependencies, version } = require('../package.json');

const root = path.dirname(__dirname);

buildSync({
  absWorkingDir: root,
  entryPoints: { bench: 'bench/main.ts', 'bench-measure': 'bench/measure.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  // That one is an ES module with a default export, which `require` does not give.
  external: Object.keys({ ...dependencies, ...devDependencies }).filter(
    (name) => name !== 'strip-json-comments',
  ),
  platform: 'node',
  define: { BUILD: JSON.stringify({ version, root }) },
  logLevel: 'warning',
});
