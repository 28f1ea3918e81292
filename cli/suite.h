// A suite: commands, each with the outcome that its author expects.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/ending.h"
#include "cli/request.h"

namespace tsafe::cli {

struct Case {
  std::string name;
  std::size_t line = 0;
  std::vector<std::string> arguments;
  Request request;
  std::set<std::string> violates;  // Empty if everything should hold.

  [[nodiscard]] std::string expectation() const;
  [[nodiscard]] bool expects(const Ending& outcome) const;
};

// Expands the sweeps, and validates every case before any runs. Throws InputError with the line.
std::vector<Case> read_suite(const std::string& path, const Catalogue& catalogue);

}  // namespace tsafe::cli
