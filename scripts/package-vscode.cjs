// Packages the VS Code extension as the file given as the argument, by default rethread-VERSION.vsix.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');
const { strToU8, zipSync } = require('fflate');
const { description, license, version } = require('../package.json');
const manifest = require('../src/apps/vscode/manifest.json');
const { licensesOf } = require('./licenses.cjs');

const root = path.dirname(__dirname);
const source = path.join(root, 'src/apps/vscode');
const file = path.resolve(process.argv[2] ?? `rethread-${version}.vsix`);

const metafiles = [];

function bundle(entry, options) {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: source,
    entryPoints: [entry],
    bundle: true,
    write: false,
    metafile: true,
    ...options,
  });
  metafiles.push(metafile);
  return outputFiles[0].contents;
}

const TYPES = {
  cjs: 'text/javascript',
  css: 'text/css',
  js: 'text/javascript',
  json: 'application/json',
  md: 'text/markdown',
  svg: 'image/svg+xml',
  txt: 'text/plain',
  vsixmanifest: 'text/xml',
};

const contentTypes = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
${Object.entries(TYPES)
  .map(([ending, type]) => `  <Default Extension=".${ending}" ContentType="${type}"/>`)
  .join('\n')}
</Types>`;

const packageManifest = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${manifest.name}" Version="${version}" Publisher="${manifest.publisher}"/>
    <DisplayName>${manifest.displayName}</DisplayName>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>`;

const files = {
  '[Content_Types].xml': strToU8(contentTypes),
  'extension.vsixmanifest': strToU8(packageManifest),
  'extension/package.json': strToU8(JSON.stringify({ ...manifest, description, license, version }, null, 2)),
  'extension/extension.cjs': bundle('extension.ts', {
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
  }),
  'extension/shell.js': bundle('webview/shell.ts'),
  'extension/shell.css': bundle('webview/shell.css'),
  'extension/icon.svg': fs.readFileSync(path.join(source, 'icon.svg')),
  'extension/README.md': fs.readFileSync(path.join(root, 'docs/vscode.md')),
  'extension/LICENSE.txt': fs.readFileSync(path.join(root, 'LICENSE')),
  'extension/LICENSES.txt': strToU8(licensesOf(metafiles, source)),
};

fs.writeFileSync(file, zipSync(files));
console.log(file);
