#include "checker/history/verify.h"

#include <absl/container/flat_hash_map.h>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace tsafe {
namespace {

using Sequence = std::span<const Operation* const>;

std::string about(const Operation* operation, const std::string& flaw) {
  return fmt::format("the operation called on line {} {}", operation->call.line, flaw);
}

std::string flaw_in_members(Sequence operations, Sequence witness) {
  std::vector<const Operation*> listed(witness.begin(), witness.end());
  boost::sort::pdqsort_branchless(listed.begin(), listed.end());
  auto next = listed.begin();
  for (const Operation* const operation : operations) {
    int times = 0;
    for (; next != listed.end() && *next == operation; ++next) ++times;
    if (times > 1) return about(operation, "is listed twice");
    if (times == 0 && operation->known()) return about(operation, "succeeded, but is not listed");
    if (times == 1 && operation->outcome == Outcome::Fail)
      return about(operation, "failed, but is listed");
  }
  return {};
}

// Backwards, so that one pass finds whatever is listed after a task that it must precede.
std::string flaw_in_order(const History& history, Sequence witness, Clock clock) {
  const auto when = [&](const Moment& moment, double slack) -> long double {
    return clock.order == Order::File ? moment.event : time_of(moment) + slack;
  };
  const Operation* first_to_return = nullptr;
  absl::flat_hash_map<std::uint32_t, const Operation*> first_of_process;
  for (auto at = witness.rbegin(); at != witness.rend(); ++at) {
    const Operation* const operation = *at;
    const auto listed_before = [&](const Operation* other) {
      return about(operation, fmt::format("is listed before that of line {}, which precedes it",
                                          other->call.line));
    };
    if (first_to_return != nullptr &&
        when(first_to_return->ret, clock.slack) < when(operation->call, -clock.slack)) {
      return listed_before(first_to_return);
    }
    if (operation->known() &&
        (first_to_return == nullptr || when(operation->ret, 0) < when(first_to_return->ret, 0))) {
      first_to_return = operation;
    }
    if (clock.order == Order::File || history.processes[operation->process].is_null()) continue;
    const Operation*& first = first_of_process[operation->process];
    if (first != nullptr && first->call.event < operation->call.event) return listed_before(first);
    if (operation->known()) first = operation;
  }
  return {};
}

}  // namespace

std::string flaw_in_witness(const History& history, Sequence operations, Sequence witness,
                            const Workload& workload, Clock clock, Value initial) {
  if (std::string flaw = flaw_in_members(operations, witness); !flaw.empty()) return flaw;
  if (std::string flaw = flaw_in_order(history, witness, clock); !flaw.empty()) return flaw;
  const std::size_t legal = workload.replay(witness, initial);
  return legal == witness.size() ? ""
                                 : about(witness[legal], "cannot give its result at that point");
}

}  // namespace tsafe
