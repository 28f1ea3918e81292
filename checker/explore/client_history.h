// The history that a model's clients would have recorded of a run.
#pragma once

#include "checker/budget.h"
#include "checker/explore/walker.h"
#include "traces/history.h"

namespace tsafe {

// The run goes on, with no further faults, until the clients have their answers. If it ends in a
// violation, those that have not begun then do, and of several such endings the one that violates
// most is taken, so that the history shows what it can. Throws InputError if there are no clients.
History client_history(const Blueprint& blueprint, Run run, const Budget& budget);

void require_clients(const Blueprint& blueprint);

}  // namespace tsafe
