// A reduction that does not suit a model could hide a violation. Before the engine says "ok", it
// spot-checks the model's side of the bargain.
#pragma once

#include "checker/budget.h"
#include "checker/explore/instance.h"

namespace tsafe {

// Takes seeded random walks through the unreduced model. Throws ModelError if a state and its
// representative differ in a property or in where they can go next.
void audit(const Blueprint& blueprint, const Budget& budget);

}  // namespace tsafe
