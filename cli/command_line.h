#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "cli/request.h"

namespace tsafe::cli {

// Runs one command , and returns the exit code.
int run(const std::vector<std::string>& arguments, const Catalogue& catalogue, std::ostream& out,
        std::ostream& err);

}  // namespace tsafe::cli
