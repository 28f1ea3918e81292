// Results for people.
#pragma once

#include <string>
#include <vector>

#include "checker/explore/explore.h"
#include "cli/layout.h"
#include "cli/request.h"
#include "cli/suite.h"

namespace tsafe::cli {

// The model, with every option.
std::string command_of(const Setup& result);
// " after 6 steps"
std::string length_of(const Trace& trace);
std::string status_of(const PropertyResult& property);
// Undecided, but of no weight in this verdict.
inline bool is_moot(const PropertyResult& property, Verdict verdict) {
  return property.skipped ||
         (property.verdict == Verdict::Unknown && verdict == Verdict::Violation);
}
std::string steps_of(const Trace& trace, const Output& output);

std::string text_of(const Simulation& result, const Output& output, const Palette& palette);
std::string text_of(const Exploration& result, const Output& output, const Palette& palette);
std::string text_of(const std::vector<Case>& cases, const std::vector<Ending>& outcomes,
                    const Output& output, const Palette& palette);
std::string text_of(const Catalogue& catalogue);
std::string text_of(const ModelType& model, const Declarations& declared);

}  // namespace tsafe::cli
