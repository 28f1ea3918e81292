// Judges a witness by the definition of linearizability. It shares no code with the search, nor
// with the ranking of calls and returns, and every "ok" passes through it.
#pragma once

#include <span>
#include <string>

#include "checker/history/workload.h"

namespace tsafe {

// Both lists are of one object's operations: all of them in the file's order, and the witness.
// Returns what is wrong with the witness, or nothing.
std::string flaw_in_witness(const History& history, std::span<const Operation* const> operations,
                            std::span<const Operation* const> witness, const Workload& workload,
                            Clock clock, Value initial);

}  // namespace tsafe
