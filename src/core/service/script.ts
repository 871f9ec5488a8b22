// The shell script that the service manager runs. It looks for Node and Rethread each time, since upgrades move both.
import { shellQuote } from '../base/programs.ts';

/** A folder such as `v22.1.0`, `22.1.0_1` or `node-v22.1.0-linux-x64`, as version managers and Homebrew name them. */
const VERSIONED = /^(?:node-)?v?\d+\.\d+\.\d+/;

/** A path as a shell word, and a pattern for the same path under any other version. */
function underAnyVersion(file: string): string[] {
  const names = file.split('/');
  const pattern = names.map((name) => (VERSIONED.test(name) ? '*' : name && shellQuote([name]))).join('/');
  return [shellQuote([file]), ...(names.some((name) => VERSIONED.test(name)) ? [pattern] : [])];
}

interface Installation {
  readonly node: string;
  readonly launcher: string;
  /** The absolute folders of PATH. */
  readonly folders: readonly string[];
  /** Emptied after a refresh that succeeds, and given the reason after one that fails. */
  readonly statusFile: string;
}

export function serviceScript({ node, launcher, folders, statusFile }: Installation): string {
  const onPath = folders.map((folder) => shellQuote([folder])).join(' ');
  return `#!/bin/sh
# Written by "rethread service install". Runs a refresh and a sync with the first Node and Rethread that succeed.
status=${shellQuote([statusFile])}
reason=

try() {
  [ -f "$1" ] || return
  for node in ${underAnyVersion(node).join(' ')} ${folders.map((folder) => shellQuote([`${folder}/node`])).join(' ')}; do
    [ -x "$node" ] || continue
    if said=$("$node" "$1" refresh 2>&1); then
      : >"$status"
      # It does nothing unless sync is set up. Being offline is no failure of the service.
      "$node" "$1" sync --background >/dev/null 2>&1
      exit 0
    fi
    reason=\${reason:-$said}
  done
}

for launcher in ${underAnyVersion(launcher).join(' ')}; do try "$launcher"; done
for folder in ${onPath}; do try "$folder/rethread"; done
printf '%s\\n' "\${reason:-Node or Rethread is no longer installed where it was.}" | tee "$status" >&2
exit 1
`;
}
