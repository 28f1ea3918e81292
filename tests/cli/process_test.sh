#!/usr/bin/env bash
# What only a real process shows: signals, memory and failing output.
# shellcheck disable=SC2317 # `expect` calls the other functions by name.
set -uo pipefail
tsafe=$1
endless=(explore two-phase --participants 16 --no-symmetry --json)
root=$(readlink -f "$(dirname "$0")/../..")
# shellcheck source=tests/expect.sh
source "$root/tests/expect.sh"
enter_scratch

capped() { (ulimit -v "$1" && "${@:2}"); }
on_silent_pipe() { timeout 2 "$@" < <(sleep 3); }
to_full_disk() { "$@" >/dev/full; }
within_kilobytes() { # LIMIT COMMAND...
  local peak
  peak=$(/usr/bin/time --quiet --format %M "${@:2}" --quiet 2>&1 >/dev/null)
  echo "peak $peak"
  ((peak <= $1))
}

record_and_check() { "$root/docs/examples/record.py" /dev/stdout | "$tsafe" check -; }

counted='"verdict":"unknown".*"states":[1-9].*"stopped_by":'
for signal in INT TERM; do
  expect 3 "$counted\"interrupt\"" timeout --preserve-status --signal $signal 1 "$tsafe" "${endless[@]}"
done
expect 3 "$counted\"memory limit\"" "$tsafe" "${endless[@]}" --memory-limit 100M
expect 3 "$counted\"memory limit\"" capped 600000 "$tsafe" "${endless[@]}" --threads 2
expect 0 peak within_kilobytes $((100 * 1024)) "$tsafe" "${endless[@]}" --memory-limit 100M
expect 0 peak within_kilobytes $((80 * 1024)) "$tsafe" explore 2pc --transactions 2 --crashes 2 --memory-limit 80M
# 16 bytes for each of its 61,515,776 states.
expect 0 peak within_kilobytes 961184 "$tsafe" explore two-phase --participants 10 --no-symmetry --threads 2
expect 3 "time limit" on_silent_pipe "$tsafe" check - --time-limit 0.1
expect 2 "cannot write" to_full_disk "$tsafe" explore two-phase
expect 0 "800 operations.*ok: " record_and_check

saving=("$tsafe" explore two-phase --participants 9 --no-symmetry --quiet --checkpoint saved --checkpoint-every 0 --resume)
with_small_disk() { (ulimit -f 2000 && "$@"); }
expect 2 "cannot write there" with_small_disk "${saving[@]}"
for seconds in 0.05 0.2 0.3 0.45 0.6; do timeout --signal KILL $seconds "${saving[@]}"; done
expect 0 "ok: 10,340,352 states, 123,558,401 transitions, depth 28" "${saving[@]}"
expect 2 "another run is using it" flock saved/safety-0.states "${saving[@]}"
{ cat "$tsafe" && echo; } >rebuilt && chmod +x rebuilt
expect 2 "another build" ./rebuilt "${saving[@]:1}"
