// Runs agents-table.ts, which Node 20 cannot load as it is.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');
const { dependencies, version } = require('../package.json');

const root = path.dirname(__dirname);
const outfile = path.join(root, 'dist/agents-table.cjs');

buildSync({
  entryPoints: [path.join(__dirname, 'agents-table.ts')],
  outfile,
  bundle: true,
  // That one is an ES module with a default export, which `require` does not give.
  external: Object.keys(dependencies).filter((name) => name !== 'strip-json-comments'),
  platform: 'node',
  define: { BUILD: JSON.stringify({ version, root }) },
  logLevel: 'warning',
});

const { file, wanted } = require(outfile).agentsPage(root);
fs.writeFileSync(file, wanted);
