# shellcheck shell=bash
# For tests of real processes.

expect() { # CODE PATTERN COMMAND...
  local output code=0
  output=$("${@:3}" 2>&1) || code=$?
  [[ $code == "$1" && $output =~ $2 ]] && return
  echo "FAILED: ${*:3}: exit $code: $output" >&2
  exit 1
}

# Makes a folder that goes when the test ends, and moves there.
enter_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}
