#!/usr/bin/env bash
# What only a real process shows: signals, memory, failing output and endless input.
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
to_closed_pipe() { { sleep 0.2 && "$@"; } | true; }
expect 2 "cannot write" to_closed_pipe "$tsafe" explore two-phase --junit xml
expect 0 testsuite cat xml
echo '{"type":"ok"}' >mine
# shellcheck disable=SC2094 # That is the mistake.
expect 2 "this is the input" "$tsafe" check - --witness-out mine <mine
into() { "${@:2}" >>"$1"; }
expect 2 "two outputs" into xml "$tsafe" explore 1pc --junit xml
expect 0 '' into mine "$tsafe" explore 1pc --junit /dev/stdout
expect 0 '^\{"type.*ok: .*testsuite' cat mine

# A report that does not fit leaves the old one, also behind a link, and no draft.
with_files_up_to() { (ulimit -f "$1" && "${@:2}"); }
mkdir reports && echo "<old>" >reports/page && chmod 600 reports/page && ln -s page reports/link
for report in page link missing/page; do
  expect 2 "$report: cannot write it" with_files_up_to 4 "$tsafe" explore 1pc --html reports/$report
done
expect 0 '^<old> link page$' echo "$(cat reports/page)" "$(cd reports && echo *)"
expect 0 ok "$tsafe" explore 1pc --html reports/link
expect 0 '<html' cat reports/page
expect 0 600 stat --format %a reports/page

# Each is 4 GB once unpacked.
head -c 64M /dev/zero | tr '\0' x | gzip >xs.gz
head -c 64M /dev/zero | tr '\0' ' ' | gzip >spaces.gz
{ echo -n '{"value":"' | gzip && for _ in {1..64}; do cat xs.gz; done; } >record.gz
for _ in {1..64}; do cat spaces.gz; done >blank.gz
history=$root/tests/cli/stored/register.jsonl
for command in check replay "verify $history"; do
  read -r verb file <<<"$command"
  expect 3 "memory limit" "$tsafe" "$verb" ${file:+"$file"} record.gz --memory-limit 100M
  expect 0 peak within_kilobytes $((100 * 1024)) "$tsafe" "$verb" ${file:+"$file"} record.gz --memory-limit 100M
done
expect 3 "memory limit" capped 600000 "$tsafe" check record.gz --threads 2
expect 3 "time limit" timeout 3 "$tsafe" check blank.gz --time-limit 0.2
expect 3 interrupt timeout --preserve-status --signal INT 0.3 "$tsafe" convert blank.gz -o copy
expect 1 '' test -e copy
# More overlap than the window within which pruning knows what reaches what.
crowd() { "$root/scripts/transactions" rw-register --blind --writes-per-key 0 --clients 400 --keys 5 --transactions 600 | "$tsafe" check -; }
expect 0 ok: crowd
expect 0 "800 operations.*ok: " record_and_check

saving=("$tsafe" explore two-phase --participants 9 --no-symmetry --quiet --checkpoint saved --checkpoint-every 0 --resume)
expect 2 "cannot write there" with_files_up_to 2000 "${saving[@]}"
for seconds in 0.05 0.2 0.3 0.45 0.6; do timeout --signal KILL $seconds "${saving[@]}"; done
expect 0 "ok: 10,340,352 states, 123,558,401 transitions, depth 28" "${saving[@]}"
expect 2 "another run is using it" flock saved/safety-0.states "${saving[@]}"
{ cat "$tsafe" && echo; } >rebuilt && chmod +x rebuilt
expect 2 "another build" ./rebuilt "${saving[@]:1}"
