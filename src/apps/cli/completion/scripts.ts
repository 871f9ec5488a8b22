// Each script only passes the line to `rethread __complete`, so it stays right after an upgrade.
// The answer's first line is `words`, `files` or `folders`, and each later one a candidate.

const bash = `_rethread() {
  local kind line
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r line; do COMPREPLY+=("$line"); done
  } < <(command rethread __complete bash "\${COMP_LINE:0:COMP_POINT}" "$2" "\${COMP_TYPE-}" 2>/dev/null)
  # Bash 3 has no compopt, and falls back on files.
  case $kind in
    words) compopt +o default 2>/dev/null && compopt -o nosort 2>/dev/null ;;
    folders) compopt +o default -o dirnames 2>/dev/null ;;
  esac
  return 0
}
complete -o default -F _rethread rethread`;

const zsh = `#compdef rethread
_rethread() {
  local -a reply
  reply=("\${(@f)$(command rethread __complete zsh "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  case $reply[1] in
    files) compset -P '--*='; _files ;;
    folders) compset -P '--*='; _files -/ ;;
    words) shift reply; _describe -V rethread reply ;;
  esac
}
if [[ $funcstack[1] == _rethread ]]; then _rethread; else compdef _rethread rethread; fi`;

const fish = `function __rethread_complete
    set -l word (commandline --current-token --cut-at-cursor)
    set -l before (commandline --current-process --tokenize --cut-at-cursor)
    set -e before[1]
    set -l reply (command rethread __complete fish $before "$word" 2>/dev/null)
    set -l option (string match --regex -- '^--[^=]+=' "$word")
    set -l path (string replace --regex -- '^--[^=]+=' '' "$word")
    switch "$reply[1]"
        case files
            string join \\n -- "$option"(__fish_complete_path "$path")
        case folders
            string join \\n -- "$option"(__fish_complete_directories "$path")
        case words
            set -e reply[1]
            string join \\n -- $reply
    end
end
complete --command rethread --no-files --keep-order --arguments '(__rethread_complete)'`;

export const SCRIPTS = { bash, zsh, fish };

export type Shell = keyof typeof SCRIPTS;
