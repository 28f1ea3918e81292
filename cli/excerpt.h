// The part of a history that a page has room for, laid out along one axis.
#pragma once

#include <vector>

#include "checker/history/check.h"

namespace tsafe::cli {

struct Excerpt {
  // About `most` operations: the anomalies', and those near them, or else the first.
  Excerpt(const Subject& subject, const std::vector<Anomaly>& anomalies, std::size_t most);

  // Instants only keep the order of events. Without a clock, that of each process's.
  struct Placed {
    const Operation* operation;
    std::size_t call;
    std::size_t ret;
  };
  std::vector<Placed> operations;
  std::vector<std::pair<const Fault*, std::size_t>> faults;

  // By anomaly: the places of its operations in it and here, and those here that share its keys.
  std::vector<std::vector<std::pair<std::size_t, std::size_t>>> involved;
  std::vector<std::vector<std::size_t>> related;
};

}  // namespace tsafe::cli
