// Which events must come before which, and why.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "checker/history/transactions/transactions.h"

namespace tsafe::txn {

using Point = std::uint32_t;  // A commit, a snapshot, or an instant between them.
using EdgeId = std::uint32_t;

enum class Relation : std::uint8_t {
  WriteWrite,  // The second overwrote the first.
  WriteRead,   // The second read from the first.
  ReadWrite,   // The second overwrote what the first read.
  Hidden,      // Someone who had seen the first read the key from the second.
  Session,
  RealTime,
  Link,  // It continues another edge through an instant, or joins a snapshot to its commit.
};

struct Edge {
  Point from;
  Point to;
  KeyId key = kNone;
  Relation relation = Relation::Link;
};

class Graph {
 public:
  Graph(Point size, const std::vector<Edge>& edges);
  Graph(Graph&&) noexcept;
  Graph& operator=(Graph&&) noexcept;
  ~Graph();

  [[nodiscard]] Point size() const;
  [[nodiscard]] std::span<const Point> predecessors(Point point) const;

  // Every point, in the hinted order but for those that an edge pulls forward. Nothing if there is
  // a cycle.
  [[nodiscard]] std::optional<std::vector<Point>> sorted(std::span<const Point> hint) const;
  // The strongly connected components that hold a cycle, by their least point.
  [[nodiscard]] std::vector<std::vector<Point>> knots() const;
  // A shortest one, over the edges below `limit`. From a point to itself, it is a cycle. Empty if
  // there is none.
  [[nodiscard]] std::vector<EdgeId> path(Point from, Point to, EdgeId limit = kNone) const;

 private:
  struct Rows;
  std::unique_ptr<Rows> rows_;
};

// The place of each point in an order.
std::vector<std::uint32_t> places_in(const std::vector<Point>& order);

}  // namespace tsafe::txn
