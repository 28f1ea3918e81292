// Cuts a failing problem down to a few operations that fail for the same reason.
#pragma once

#include "checker/history/decider.h"

namespace tsafe {

// Removes tasks for as long as it still fails, but never one that feeds a task that stays: a read
// without its write would fail too, and explain nothing. The effort is bounded, and a limit or an
// interrupt ends it early.
Problem shrunk(Problem failing, const Method& method);

// The operations of `core`, a shrunk window of `whole`, with those from before the window that
// lead up to it. In the file's order.
std::vector<const Operation*> with_context(const Problem& core, const Problem& whole,
                                           const Workload& workload);

}  // namespace tsafe
