// check, verify and convert, one file at a time.
#pragma once

#include <ostream>
#include <string>

#include "cli/layout.h"
#include "cli/request.h"
#include "cli/suite.h"

namespace tsafe::cli {

// Each throws InputError.
struct HistoryCommands {
  const Workloads& workloads;
  const Output& output;
  const Palette& palette;
  const Budget& budget;
  Progress& progress;
  std::ostream& out;

  [[nodiscard]] Ending check(const CheckHistories& command, const std::string& file) const;
  [[nodiscard]] Ending verify(const VerifyWitness& command) const;
  [[nodiscard]] Ending convert(const ConvertHistory& command) const;
};

}  // namespace tsafe::cli
