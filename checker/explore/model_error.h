#pragma once

#include "traces/input_error.h"

namespace tsafe {

// The model itself is at fault: a value out of range, say.
struct ModelError : InputError {
  using InputError::InputError;
};

// Out of line, so that a check costs a model's hot code one branch.
[[noreturn, gnu::cold]] void model_error(const char* message);

[[noreturn]] inline void unsound_reduction() {
  model_error(
      "a counterexample does not replay on the unreduced model: it tells interchangeable nodes "
      "apart, or forgets a value that it reads later");
}

}  // namespace tsafe
