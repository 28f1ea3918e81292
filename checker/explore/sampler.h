// Picks random steps. Picking evenly would abort every transaction and spend every fault at the
// start, so each run has a temperament of its own: a weight for each action, and for each actor.
#pragma once

#include <functional>
#include <optional>

#include "checker/explore/walker.h"

namespace tsafe {

class Sampler {
 public:
  using Filter = std::function<bool(const Move&)>;

  Sampler(Walker& walker, std::uint64_t seed);

  // Takes a step, unless it finds none.
  std::optional<Turn> advance(State& state, const Filter& allowed = {});

 private:
  std::uint64_t next();
  [[nodiscard]] double weight_of(const Move& move) const;
  int choose(int alternatives);

  Walker& walker_;
  std::uint64_t temperament_;
  std::uint64_t counter_;
};

}  // namespace tsafe
