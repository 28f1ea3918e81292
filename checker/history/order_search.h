// A depth-first search for a linearization, which can pause and resume.
//
// Spending an unknown task can paper over a wrong guess, and be regretted much later. So moves that
// spend are held in reserve until the search has tried to get on without them, and even then they
// get only half of its effort.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <queue>
#include <vector>

#include "checker/budget.h"
#include "checker/history/linearizer.h"

namespace tsafe {

class OrderSearch {
 public:
  enum class Status { Found, Exhausted, Paused };

  OrderSearch(const Problem& problem, Object& object, Care care, const Budget& budget);

  // Pauses after `moves` moves, or after `patience` that get no further. Deducts from `moves`.
  Status run(std::uint64_t& moves, std::uint64_t patience = ~std::uint64_t{0});

  [[nodiscard]] bool guessed() const { return linearizer_.guessed(); }
  // Once found.
  Linearization order();
  // Until then: the return that the search has not got past, and the states that it had there.
  [[nodiscard]] std::uint32_t furthest() const { return furthest_; }
  [[nodiscard]] const Pending& pending() const { return linearizer_.pending(); }
  [[nodiscard]] std::vector<Object::State> furthest_states() const;

 private:
  using NodeId = std::uint32_t;
  static constexpr NodeId kNoNode = ~NodeId{0};

  static constexpr std::size_t kNoFloor = ~std::size_t{0};

  // A move from a node.
  struct Branch {
    NodeId from;
    Linearizer::Move move;
  };
  struct Node {
    Linearizer::Config config;
    Branch branch;
    NodeId same_hash = kNoNode;
  };
  struct Reserve {
    std::int64_t merit;
    NodeId node;

    // Among equals, the oldest comes first.
    bool operator<(const Reserve& other) const {
      return std::tie(merit, other.node) < std::tie(other.merit, node);
    }
  };

  void restore(NodeId node);
  void visit(Branch branch);
  bool dominated(Node& node);
  void push_moves(NodeId node);
  void watch_budget();

  Linearizer linearizer_;
  const Budget& budget_;
  std::size_t width_;

  std::deque<Node> nodes_;
  std::deque<std::uint64_t> done_;  // Each node's bits.
  std::deque<Branch> stack_;
  std::priority_queue<Reserve> reserve_;
  absl::flat_hash_map<std::uint64_t, NodeId> visited_;
  std::vector<Linearizer::Move> moves_;

  NodeId current_ = kNoNode;  // Whose configuration the linearizer has.
  bool found_ = false;
  std::uint32_t furthest_ = 0;
  std::uint64_t stalled_ = 0;
  std::uint64_t stalled_in_reserve_ = 0;
  std::size_t reserve_floor_ = kNoFloor;  // The stack above it grew from the reserve.
  std::uint32_t ticks_ = 0;
  double next_memory_check_ = 0;
};

}  // namespace tsafe
