#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "cli/catalogue.h"
#include "cli/ending.h"

namespace tsafe::cli {

// Runs one command, and returns the exit code.
int run(const std::vector<std::string>& arguments, const Catalogue& catalogue, std::ostream& out,
        std::ostream& err);
// The same, on the standard streams.
int run(int argc, char** argv, Catalogue catalogue);

// For a test: prints nothing, and leaves signals alone. Bad input ends as unknown, with its
// message.
Ending ending_of(const std::vector<std::string>& arguments, const Catalogue& catalogue);

}  // namespace tsafe::cli
