#!/usr/bin/env bash
# What the recorder must leave alone, clean up and keep secret, on real servers.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/../../..
# shellcheck source=scripts/postgres-cluster.sh
source "$root/scripts/postgres-cluster.sh"
start_cluster 2

fail() { echo "FAILED: $*" >&2 && exit 1; }
expect() { # CODE PATTERN COMMAND...
  local code=0
  "${@:3}" >output 2>&1 || code=$?
  cat output >>everything
  [[ $code == "$1" && $(<output) =~ $2 ]] || fail "${*:3:4}: exit $code: $(<output)"
}

# Someone else's, with names much like ours.
"$SERVER" sql "$CLUSTER/1" "CREATE TABLE tsafe_mine (n int)"
"$SERVER" sql "$CLUSTER/2" "BEGIN; PREPARE TRANSACTION 'tsafe_yours'"
others="tsafe_mine tsafe_yours"
require_only_others() { [[ $(leftovers) == "$others" ]] || fail "$1 left: $(leftovers)"; }

for isolation in repeatable-read serializable; do
  expect 0 ok record -o h --transactions 200 --isolation $isolation
  expect 0 strict-serializable "$tsafe" check h
done
expect 0 ok record -o h --transactions 100 --commit one-phase
expect 0 '1pc explains' "$tsafe" replay h.events
expect 0 ok record -o h --transactions 100 --workload bank --reads plain --pause half-committed:10
expect 1 wrong-total "$tsafe" check h
require_only_others "A whole run"

expect 0 ' 0 failed, [1-9]' record -o h --transactions 60 --clients 1 --commit one-phase --pause "half-committed:10:$restart"

# A pause's shell is a child of the recorder.
# shellcheck disable=SC2016
{
  expect 3 interrupted record -o h --pause 'prepared:20:kill -INT $PPID'
  require_only_others "An interrupt"
  expect 2 'command of --pause' record -o h --pause 'prepared:20:false'
  require_only_others "A failed command"
  expect 0 '2pc explains' "$tsafe" replay h.events

  expect 137 '' record -o h --pause 'half-committed:20:kill -KILL $PPID'
  [[ $(leftovers) != "$others" ]] || fail "a killed recorder should leave something to recover"
  expect 2 'with --recover' record -o h
  expect 2 'same order' "$tsafe" record postgres "${dsns[@]:2}" "${dsns[@]:0:2}" -o h --recover
  expect 0 'recovery: [1-9]' record -o h --recover
  expect 0 strict-serializable "$tsafe" check h
  require_only_others "Recovery"

  expect 2 'with --recover' record -o h --patience 1 --pause 'prepared:20:"$SERVER" crash "$CLUSTER/1"'
}
"$SERVER" start "$CLUSTER/1"
expect 0 'cleaned up' record -o h --recover
require_only_others "A server that stayed down"

expect 2 'no transaction came' record -o h --transactions 5 --pause decided:50
expect 2 max_prepared_transactions record -o h --clients 64
expect 2 'No such file' record -o missing/h --decision-log decisions
expect 2 'Broken pipe' record -o >(head -n 1 >/dev/null) --decision-log decisions --events-out events
require_only_others "Bad options"

port=$(<"$CLUSTER/1/port")
for dsn in "host=127.0.0.1 port=$port user=tsafe password=secret" "host=127.0.0.1 password=a secret" \
  "host=127.0.0.1 port=$port dbname= password=secret" "host=127.0.0.1 port=$port;password=secret" \
  "postgresql://tsafe:a@secret@127.0.0.1:$port/postgres" "postgresql://tsafe:secret/a@127.0.0.1:$port/postgres" \
  "postgresql://tsafe:secret%zz@127.0.0.1:$port/postgres"; do
  expect 2 'server 1' "$tsafe" record postgres -o h --dsn "$dsn"
done
expect 2 Quote "$tsafe" record postgres -o h --dsn host=127.0.0.1 password=secret
! grep -e secret -e "$(<"$CLUSTER/1/password")" everything h h.events || fail "a password was printed"
echo "The recorder passed on real servers."
