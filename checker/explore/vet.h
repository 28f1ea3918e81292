#pragma once

#include "checker/explore/instance.h"

namespace tsafe {

// Takes a few random runs, and throws ModelError at the mistakes that would make a search wrong in
// silence: changing a variable outside an effect, or keeping state outside variables.
// Returns a hash of what the model did.
Word vet(const Blueprint& blueprint);

}  // namespace tsafe
