const fs = require('node:fs');
const path = require('node:path');

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENSE_FILE = /^(?:licen[cs]e|copying|notice)/i;

const textsIn = (folder) =>
  fs
    .readdirSync(folder)
    .filter((file) => LICENSE_FILE.test(file))
    .map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const own = textsIn(folder);
  // Some parts of xterm.js are published without the project's licence file.
  const texts = own.length === 0 && name.startsWith('@xterm/') ? textsIn(path.join(folder, '../xterm')) : own;
  return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts].join('\n\n');
}

/** The licences of the libraries in esbuild's metafiles, whose paths are relative to `workingFolder`. */
exports.licensesOf = (metafiles, workingFolder) => {
  const inputs = metafiles.flatMap((metafile) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []));
  const notices = [...folders].map((folder) => noticeOf(path.resolve(workingFolder, folder)));
  return `${['These libraries are bundled with Rethread.', ...notices].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
};
