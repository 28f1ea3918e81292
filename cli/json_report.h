// Results for programs: one object, on one line.
#pragma once

#include <string>

#include "checker/explore/explore.h"
#include "cli/suite.h"

namespace tsafe::cli {

std::string json_of(const Exploration& result);
// The outcome's report must be JSON.
std::string json_of(const Case& run, const Outcome& outcome);
std::string json_of(const ModelType& model, const Declarations& declared);

}  // namespace tsafe::cli
