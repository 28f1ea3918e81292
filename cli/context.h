#pragma once

#include <ostream>

#include "cli/layout.h"
#include "cli/request.h"

namespace tsafe::cli {

// What one command runs with.
struct Context {
  const Catalogue& catalogue;
  const Output& output;
  const Palette& palette;
  const Budget& budget;
  Progress& progress;
  std::ostream& out;

  // Holds the reading of a file to the budget.
  [[nodiscard]] ReadWatcher read_watcher() const {
    progress.start("reading", "");
    return [this](std::size_t bytes) {
      budget.check();
      budget.require(bytes);
    };
  }
};

}  // namespace tsafe::cli
