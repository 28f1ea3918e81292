// Read-atomic and causal. Whoever has seen a transaction must not read a key from before that
// transaction's write of it. To have seen one is to follow it in a session or to have read from it;
// and for causal, through any chain of these.
#pragma once

#include <functional>
#include <optional>

#include "checker/history/transactions/graph.h"
#include "checker/history/transactions/versions.h"

namespace tsafe::txn {

// The reader has seen a writer of the key, but read it from the source.
struct Demand {
  TxnId seen;
  TxnId reader;
  KeyId key;
  TxnId source;  // So this one wrote later. None if it cannot have.
};

class Visibility {
 public:
  // With many sessions, the demands that an order does not meet are much cheaper to find than all.
  enum class Scope { Unmet, All };

  // Every read must have a version, and every list an order.
  Visibility(const Transactions& txns, const Versions& versions, Isolation isolation);

  // Up to the first that cannot be met. `order` respects sessions and reads.
  [[nodiscard]] std::vector<Demand> demands(std::span<const Point> order, Scope scope,
                                            const Budget& budget) const;
  // How the reader came to see it.
  [[nodiscard]] std::vector<Edge> path(const Demand& demand) const;

 private:
  class Finder;

  const Transactions& txns_;
  const Versions& versions_;
  Isolation isolation_;
  std::vector<Edge> edges_;
  Graph graph_;
};

}  // namespace tsafe::txn
