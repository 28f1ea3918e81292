# shellcheck shell=bash
# Completes commands, models and options from what tsafe itself says. The rest are files.
_tsafe() {
  local current=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} model=() words=
  if [[ $command =~ ^(explore|simulate|models)$ && ${COMP_WORDS[2]} != -* ]]; then
    model=("${COMP_WORDS[2]}")
  fi
  if ((COMP_CWORD == 1)); then
    words=$("$1" --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\).*/\1/p')
  elif [[ $current == -* ]]; then
    words=$("$1" "$command" "${model[@]}" --help 2>/dev/null | grep -oE '^  (-\w,)?--[a-z-]+' | grep -oe '--.*')
  elif ((COMP_CWORD == 2 && ${#model[@]} > 0)); then
    words=$("$1" models | awk '/^  / { print $1 }')
  elif [[ $3 == --bug && ${#model[@]} -gt 0 ]]; then
    words=$("$1" models "${model[@]}" 2>/dev/null | awk '/^Bugs/ { on = 1 } on && /^  / { print $1 }')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _tsafe tsafe
