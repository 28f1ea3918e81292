#!/usr/bin/env bash
# What only a real process shows: signals, memory and failing output.
# shellcheck disable=SC2317 # `expect` calls the other functions by name.
set -uo pipefail
tsafe=$1
endless=(explore two-phase --participants 16 --no-symmetry --json)
failures=0

expect() { # CODE PATTERN COMMAND...
  local output code
  output=$("${@:3}" 2>&1)
  code=$?
  [[ $code == "$1" && $output =~ $2 ]] && return
  echo "FAILED: ${*:3}: exit $code: $output"
  failures=$((failures + 1))
}

capped() { (ulimit -v "$1" && "${@:2}"); }
on_silent_pipe() { timeout 2 "$@" < <(sleep 3); }
to_full_disk() { "$@" >/dev/full; }
within_kilobytes() { # LIMIT COMMAND...
  local peak
  peak=$(/usr/bin/time --quiet --format %M "${@:2}" --quiet 2>&1 >/dev/null)
  echo "peak $peak"
  ((peak <= $1))
}

record_and_check() { "$(dirname "$0")/../../docs/examples/record.py" /dev/stdout | "$tsafe" check -; }

counted='"verdict":"unknown".*"states":[1-9].*"stopped_by":'
for signal in INT TERM; do
  expect 3 "$counted\"interrupt\"" timeout --preserve-status --signal $signal 1 "$tsafe" "${endless[@]}"
done
expect 3 "$counted\"memory limit\"" "$tsafe" "${endless[@]}" --memory-limit 100M
expect 3 "$counted\"memory limit\"" capped 600000 "$tsafe" "${endless[@]}" --threads 2
expect 0 peak within_kilobytes $((100 * 1024)) "$tsafe" "${endless[@]}" --memory-limit 100M
expect 0 peak within_kilobytes $((80 * 1024)) "$tsafe" explore 2pc --transactions 2 --crashes 2 --memory-limit 80M
# 24 bytes for each of its 10,340,352 states.
expect 0 peak within_kilobytes 242352 "$tsafe" explore two-phase --participants 9 --no-symmetry --threads 2
expect 3 "time limit" on_silent_pipe "$tsafe" check - --time-limit 0.1
expect 2 "cannot write" to_full_disk "$tsafe" explore two-phase
expect 0 "800 operations.*ok: " record_and_check
exit $((failures > 0))
