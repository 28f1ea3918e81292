// Random runs of a model, for sizes that no search could finish. They can only find violations.
#pragma once

#include "checker/explore/explore.h"

namespace tsafe {

struct SimulateOptions {
  std::vector<std::string> properties;  // Empty for all that are `always`.
  std::uint64_t runs = 1000;
  std::uint64_t seed = 1;
  std::size_t depth = 5000;  // The most steps in one run.
};

struct Simulation : Setup {
  Verdict verdict = Verdict::Unknown;  // Ok if no run found a violation.
  std::vector<PropertyResult> properties;
  std::optional<Stop> stop;
  std::uint64_t seed = 0;
  std::uint64_t runs = 0;  // Up to the first that fails. Run n has the seed `seed` + n - 1.
  std::uint64_t steps = 0;
  std::uint64_t cut_short = 0;  // Runs that reached the depth.
  std::size_t unshortened = 0;  // Steps of the run that failed.
  Run last;                     // Shortened, if it failed.
  double seconds = 0;
};

constexpr std::string_view sampled_name_of(Verdict verdict) {
  return verdict == Verdict::Ok ? "no-violation-found" : name_of(verdict);
}

// Throws InputError for a bad request, and ModelError for a faulty model.
Simulation simulate(const Blueprint& blueprint, const SimulateOptions& options,
                    const Budget& budget, Progress& progress);

}  // namespace tsafe
