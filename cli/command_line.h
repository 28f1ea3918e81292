#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "checker/explore/model.h"

namespace tsafe::cli {

// Runs one command on these models, and returns the exit code.
int run(const std::vector<std::string>& arguments, const std::vector<ModelType>& models,
        std::ostream& out, std::ostream& err);

}  // namespace tsafe::cli
