// Bundles the benchmark into dist/, beside the server and the worker that it starts.
const path = require('node:path');
const { buildSync } = require('esbuild');
const { version } = require('../package.json');

const root = path.dirname(__dirname);

buildSync({
  absWorkingDir: root,
  entryPoints: { bench: 'bench/main.ts', 'bench-measure': 'bench/measure.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  packages: 'external',
  platform: 'node',
  define: { BUILD: JSON.stringify({ version, root }) },
  logLevel: 'warning',
});
