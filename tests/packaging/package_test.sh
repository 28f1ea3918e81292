#!/usr/bin/env bash
# Uses tsafe from outside its checkout: unpacked from its Debian package, and fetched by CMake. The
# latter builds the last commit.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
package=$("$root/scripts/package")
# shellcheck source=tests/expect.sh
source "$root/tests/expect.sh"
enter_scratch

expect 0 'libpq5.*libsimdjson.*libtbb' dpkg-deb --field "$package" Depends
expect 0 'Inst tsafe' apt-get install --simulate --reinstall "$package"
dpkg-deb --extract "$package" 'a prefix'
prefix="$scratch/a prefix/usr"
expect 0 '^tsafe [0-9.]+$' "$prefix/bin/tsafe" --version
expect 1 external-consistency "$prefix/bin/tsafe" explore spanner --bug no-commit-wait --history-out h --html page
expect 1 G-single "$prefix/bin/tsafe" check h
expect 0 'Example' "$prefix/bin/tsafe" record postgres --help

completes() { # WORD...
  # shellcheck source=scripts/packaging/completion.bash
  source "$prefix/share/bash-completion/completions/tsafe"
  COMP_WORDS=(tsafe "$@") COMP_CWORD=$#
  _tsafe "$prefix/bin/tsafe" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}
expect 0 '^explore$' completes ex
expect 0 '^spanner$' completes explore sp
expect 0 '^--writers$' completes explore spanner --wr
expect 0 '^no-t1 no-t2 no-t3$' completes explore spanner --bug no-t

expect 0 . cmake -S "$prefix/share/doc/tsafe/docs/examples" -B examples -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_BUILD_TYPE=Release
expect 0 . ninja -C examples
expect 0 'ok: ' examples/lease explore --clients 4
expect 1 'exclusion is violated' examples/lease explore --bug trusts-earliest --trace-out trace --junit xml
expect 1 'exclusion is violated' examples/lease replay trace
expect 0 no-violation-found examples/lease simulate --clients 8
mpi=(mpirun --allow-run-as-root --oversubscribe -n 2)
expect 0 'ok: .* on 2 ranks' "${mpi[@]}" examples/lease explore --distributed --safety-only
expect 0 'ok: .* on 2 ranks' "${mpi[@]}" "$prefix/bin/tsafe" explore two-phase --distributed
expect 0 PASSED examples/lease_test
echo '{:type :invoke :f :raise :value 3} {:type :ok} {:type :invoke :f :read} {:type :ok :value 2}' >max
expect 1 'as max-register' examples/max_register check max

# The tutorial's code is that of the example, but for the bug that it starts with.
expect 0 '^        const Time now = clock.earliest\(\);$' grep -vxFf <(cat "$root"/docs/examples/lease.{h,cpp} | sed 's/example:://') \
  <(awk '/^```/ { on = /cpp/; next } on' "$root/docs/tutorial.md")

compiles() { # MEMBERS
  echo "#include <tsafe/main.h>
    using namespace tsafe; struct M : Model { $1 };
    int main(int argc, char** argv) { return tsafe::main<M>(argc, argv); }" |
    c++ -std=c++20 -fsyntax-only -fmax-errors=1 -I "$prefix/include" -x c++ -
}
named='static constexpr auto kName = "m";'
expect 1 'give it a public name' compiles 'void steps() override {}'
expect 1 'void steps\(\) override' compiles "$named"
expect 1 'takes Range' compiles "$named Var<int> n{\"n\"}; void steps() override {}"

mkdir user
cp "$root"/docs/examples/lease.{h,cpp} user
cat >user/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(tsafe GIT_REPOSITORY "file://$root" GIT_TAG $(git -C "$root" rev-parse HEAD))
FetchContent_MakeAvailable(tsafe)
add_executable(lease lease.cpp)
target_link_libraries(lease PRIVATE tsafe::tsafe)
END
# In few files and without optimisation, only to save time.
expect 0 . env CXXFLAGS= cmake -S user -B fetched -G Ninja -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
expect 0 . ninja -C fetched lease tsafe
expect 1 'exclusion is violated' fetched/lease explore --bug trusts-earliest
expect 1 G-single fetched/_deps/tsafe-build/tsafe check h
echo "The package and FetchContent work."
