// What replaying a file came to, and that in words.
#pragma once

#include "checker/explore/conform.h"
#include "cli/layout.h"
#include "cli/request.h"

namespace tsafe::cli {

struct Replay {
  std::string path;
  TraceFile file;
  std::size_t accepted = 0;
  std::size_t rejected = 0;
  std::size_t events = 0;
  std::set<std::string> unlogged;  // The actions that the search filled in.
  std::set<std::string> doubted;   // Names that the model does not seem to have.
  std::vector<std::pair<const LoggedRun*, Conformance>> shown;
  std::optional<Stop> stop;
  double seconds = 0;

  [[nodiscard]] Verdict verdict() const {
    return rejected > 0 ? Verdict::Violation : stop || events == 0 ? Verdict::Unknown : Verdict::Ok;
  }
};

// Why the run is rejected or undecided, or nothing.
std::string complaint_about(const LoggedRun& logged, const Conformance& result);
std::string text_of(const Replay& replay, const Output& output, const Palette& palette);

}  // namespace tsafe::cli
