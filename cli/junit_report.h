// Results for CI, as JUnit XML. What was not decided is an error, so that it cannot pass.
#pragma once

#include <ostream>

#include "cli/ending.h"

namespace tsafe::cli {

TestCase::Status status_for(Verdict verdict);

// A suite for each title.
void write_junit(const std::vector<Ending>& endings, std::ostream& out);

}  // namespace tsafe::cli
