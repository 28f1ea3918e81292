# shellcheck shell=bash disable=SC2034 # The script that sources this sets $root, and uses the rest.
# Throwaway PostgreSQL servers for a script, which go when it ends.

tsafe=${root:?}/build/tsafe
export SERVER=$root/scripts/postgres-server
# For --pause: crashes the server whose number is $1, and starts it again.
# shellcheck disable=SC2016
restart='"$SERVER" crash "$CLUSTER/$1" && "$SERVER" start "$CLUSTER/$1"'

remove_cluster() {
  for folder in "$CLUSTER"/[0-9]; do "$SERVER" stop "$folder" || true; done
  rm -rf "$CLUSTER"
}

# Moves into a folder for the script's own files.
start_cluster() { # COUNT
  "$root/scripts/build"
  "$root/scripts/install" postgresql procps
  CLUSTER=$(mktemp -d)
  export CLUSTER
  trap remove_cluster EXIT
  trap 'exit 3' INT TERM HUP
  chmod a+x "$CLUSTER"
  cd "$CLUSTER" || exit
  dsns=()
  for number in $(seq "$1"); do
    "$SERVER" create "$CLUSTER/$number"
    dsns+=(--dsn "$("$SERVER" dsn "$CLUSTER/$number")")
  done
}

record() { "$tsafe" record postgres "${dsns[@]}" "$@"; }

leftovers() {
  for folder in "$CLUSTER"/[0-9]; do
    "$SERVER" sql "$folder" "SELECT gid FROM pg_prepared_xacts UNION ALL
      SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
  done | sort | xargs
}

require_clean_servers() {
  [[ -z $(leftovers) ]] && return
  echo "Left on the servers: $(leftovers)" >&2
  exit 1
}
