// Finds an order of a polygraph's points that leaves no two runs of a key overlapping: by sorting
// alone if it can, then by pruning, and then by choices.
#pragma once

#include <vector>

#include "checker/history/transactions/choices.h"

namespace tsafe::txn {

// A part of a polygraph that has no order by itself.
struct Core {
  std::vector<Point> points;  // But for those that only pass on precedence.
  std::vector<EdgeId> edges;
};

struct Solution {
  Verdict verdict = Verdict::Unknown;
  std::vector<Point> order;
  std::vector<Core> cores;     // The first few.
  std::vector<Point> knotted;  // All that lie on cycles.
  std::vector<EdgeId> cycle;   // One that needed neither pruning nor choices.
};

// `refiners` add the demands that are not runs. With no effort, it only sorts.
Solution solve(Polygraph& polygraph, std::span<const Point> hint,
               std::vector<Choices::Refiner> refiners, Effort effort, const Budget& budget);

}  // namespace tsafe::txn
