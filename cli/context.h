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
};

}  // namespace tsafe::cli
