// Bundles the web app into the folder given as the argument. The server runs this when the app is first wanted.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');
const { licensesOf } = require('./licenses.cjs');

const source = path.join(path.dirname(__dirname), 'src/apps/web');
const folder = path.resolve(process.argv[2]);
const draft = fs.mkdtempSync(`${folder}-`);

try {
  const { metafile } = buildSync({
    absWorkingDir: source,
    metafile: true,
    entryPoints: ['main.tsx', 'index.html', 'icon.svg'],
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: draft,
    bundle: true,
    splitting: true,
    format: 'esm',
    // Said here, because esbuild reads no tsconfig inside node_modules.
    jsx: 'automatic',
    minify: true,
    logLevel: 'error',
  });
  fs.writeFileSync(path.join(draft, 'LICENSES.txt'), licensesOf([metafile], source));
  fs.renameSync(draft, folder);
} catch (error) {
  fs.rmSync(draft, { recursive: true });
  if (!fs.existsSync(folder)) throw error;
}
