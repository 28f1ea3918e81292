// Settles the order of runs where only one is possible. If A's first write reaches B's last, or
// one of its readers, then B cannot come before A.
#pragma once

#include "checker/history/transactions/polygraph.h"

namespace tsafe::txn {

// One round, over an order that respects the graph's edges. Reachability is known only between
// points near each other in that order, which keeps the cost linear; the search finds what that
// misses. Returns how many edges it added.
std::size_t prune(Polygraph& polygraph, const Graph& graph, const std::vector<Point>& order,
                  const Budget& budget);

}  // namespace tsafe::txn
