// Bundles the web app into the folder given as the argument. The server runs this when the app is first wanted.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');

const folder = path.resolve(process.argv[2]);
const draft = fs.mkdtempSync(`${folder}-`);

try {
  buildSync({
    absWorkingDir: path.join(path.dirname(__dirname), 'src/apps/web'),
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
  fs.renameSync(draft, folder);
} catch (error) {
  fs.rmSync(draft, { recursive: true });
  if (!fs.existsSync(folder)) throw error;
}
