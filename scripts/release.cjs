// Makes rethread-VERSION.tgz in the folder given as the argument, by default the current one. It holds the
// bundles in place of the source, and depends only on what cannot be bundled: native code and WebAssembly.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const spawn = require('cross-spawn');
const { packages } = require('../package-lock.json');
const { name, version, description, license, bin, type, engines } = require('../package.json');
const NATIVE_DEPENDENCIES = require('./native-dependencies.json');

const root = path.dirname(__dirname);
const destination = path.resolve(process.argv[2] ?? '');
const COPIED = ['bin', 'docs', 'CHANGELOG.md', 'LICENSE', 'README.md', 'SECURITY.md'];

// Exact versions, because the SQLite driver's script is bundled and must match its addon.
const dependencies = Object.fromEntries(
  NATIVE_DEPENDENCIES.map((library) => [library, packages[`node_modules/${library}`].version]),
);

const stage = fs.mkdtempSync(path.join(os.tmpdir(), 'rethread-release-'));
const bundle = (script, folder) =>
  execFileSync(process.execPath, [path.join(__dirname, script), path.join(stage, folder)], {
    stdio: 'inherit',
  });

try {
  const manifest = { name, version, description, license, bin, type, dependencies, engines };
  fs.writeFileSync(path.join(stage, 'package.json'), JSON.stringify(manifest, null, 2));
  for (const file of COPIED) fs.cpSync(path.join(root, file), path.join(stage, file), { recursive: true });
  bundle('bundle.cjs', 'dist');
  bundle('bundle-web.cjs', 'dist/web');
  // The MCP library comes with these already inside it, so esbuild does not see them.
  fs.appendFileSync(
    path.join(stage, 'dist/LICENSES.txt'),
    fs.readFileSync(path.join(__dirname, 'embedded-licenses.txt')),
  );
  fs.mkdirSync(destination, { recursive: true });
  const packed = spawn.sync('npm', ['pack', '--loglevel=error', '--pack-destination', destination, stage], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (packed.status !== 0) throw packed.error ?? new Error('npm pack failed.');
  console.log(path.join(destination, `${name}-${version}.tgz`));
} finally {
  fs.rmSync(stage, { recursive: true });
}
