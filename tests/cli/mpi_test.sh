#!/usr/bin/env bash
# Searches on real MPI ranks.
# shellcheck disable=SC2317 # `expect` calls the other functions by name.
set -uo pipefail
tsafe=$1
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
enter_scratch

on() { # RANKS ARGUMENT...
  mpirun --allow-run-as-root --oversubscribe --quiet --bind-to none -n "$1" "$tsafe" explore --distributed "${@:2}"
}
results() { "$@" --json | sed -E 's/"(seconds|ranks|exchanged_bytes)":[^,}]*//g; s/,+/,/g; s/,\}/}/g'; }
agree() { # RANKS ARGUMENT...
  diff <(results "$tsafe" explore "${@:2}" | tee alone) <(results on "$@") && cat alone
}

expect 0 '"states":296448' agree 2 two-phase --participants 7 --no-symmetry
expect 0 '"trace"' agree 3 spanner --bug no-t2 --safety-only
expect 0 '"coarse":true' agree 4 spanner --writers 2 --access blind --safety-only --threads 2
expect 1 violation on 2 spanner --bug no-commit-wait --trace-out trace
expect 1 violation "$tsafe" replay trace
expect 3 'termination +undecided' on 2 2pc
expect 2 "^tsafe: unknown option '--wrong'[^:]*$" on 3 2pc --wrong

# Each rank's shell becomes the rank. That of rank 1 first sets up its end.
# shellcheck disable=SC2016 # They are the rank's variables.
losing_a_rank() {
  ! mpirun --allow-run-as-root --oversubscribe -n 3 \
    bash -c '((OMPI_COMM_WORLD_RANK == 1)) && { sleep 1 && kill -KILL $$; } & exec "$@"' - \
    "$tsafe" explore two-phase --participants 16 --no-symmetry --distributed >report &&
    ! grep ok: report
}
expect 0 '' losing_a_rank

expect 2 "needs MPI" "$(cp "$tsafe" apart && echo ./apart)" explore 2pc --distributed
loads_mpi() { LD_DEBUG=libs "$tsafe" explore 2pc 2>&1 | grep libmpi; }
expect 1 '' loads_mpi
