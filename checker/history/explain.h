// Puts a failure into words.
#pragma once

#include "checker/history/check.h"
#include "checker/history/decider.h"

namespace tsafe {

// `failing` is a part or a relaxation of `whole`.
Anomaly explain_failure(const Subject& subject, const Part& part, const Problem& whole,
                        Problem failing, const Method& method);

}  // namespace tsafe
