// Results for programs: one object, on one line.
#pragma once

#include <string>

#include "checker/explore/explore.h"

namespace tsafe::cli {

std::string json_of(const Exploration& result);
std::string json_of(const ModelType& model, const Declarations& declared);

}  // namespace tsafe::cli
