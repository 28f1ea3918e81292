// Checks a history of objects, key by key.
#pragma once

#include "checker/history/check.h"

namespace tsafe {

Judgement check_objects(const Subject& subject, const Budget& budget, Progress& progress,
                        Tuning tuning);

// What is wrong with the order of these calls, or nothing.
std::string flaw_in_calls(const Subject& subject, const std::vector<std::uint32_t>& calls);

}  // namespace tsafe
