// Chooses edges so that the graph stays acyclic. It keeps an order of all points, and repairs it
// locally as each edge arrives. An edge that would close a cycle becomes a clause, and CaDiCaL then
// revises the choices. Callers add choices lazily, only where the present order is wrong.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "checker/history/transactions/polygraph.h"
#include "checker/verdict.h"

namespace tsafe::txn {

using Literal = int;  // As in DIMACS.
using Edges = std::vector<Edge>;

// How many rounds of choosing and revising a search may take.
using Effort = std::uint32_t;
inline constexpr Effort kAnyEffort = kNone;

class Choices {
 public:
  // Adds what the present order violates, and says whether there was any.
  using Refiner = std::function<bool(Choices&)>;

  Choices(const Graph& graph, std::vector<Point> order, const Budget& budget);
  ~Choices();

  [[nodiscard]] std::uint32_t place(Point point) const { return places_[point]; }
  [[nodiscard]] const std::vector<Point>& order() const { return order_; }
  [[nodiscard]] bool holds(Literal literal) const {
    return variables_[std::abs(literal)].value == (literal > 0);
  }
  // Whether the choices meet every clause so far, and the order meets the choices.
  [[nodiscard]] bool consistent() const { return !stuck_; }
  // How far the order is from respecting these edges.
  [[nodiscard]] std::uint32_t distance(std::span<const Edge> edges) const;

  // It starts as false.
  Literal add(std::span<const Edge> if_true = {});
  // One or the other. It tries the first one first.
  void add_either(std::span<const Edge> one, std::span<const Edge> other);
  // `about` are the points that explain the clause.
  void require(std::span<const Literal> clause, std::span<const Point> about = {});
  // One of the options, or else of the literals. Returns a literal for each option.
  std::vector<Literal> require_one(std::span<const Edges> options, std::span<const Point> about,
                                   std::vector<Literal> literals = {});

  Verdict solve(std::span<const Refiner> refiners, Effort effort);
  // After a violation: paths in the graph that suffice for it. Some are only points.
  [[nodiscard]] std::vector<Premise> refutation() const;

 private:
  class Sat;
  struct Variable {
    std::uint32_t begin = 0;  // In `edges_`: those if true, then those if false.
    std::uint32_t middle = 0;
    std::uint32_t end = 0;
    bool value = false;
    bool inserted = true;
    bool in_clause = false;
  };
  struct Chosen {
    Point from;
    Literal literal;
  };
  struct Visit {
    std::uint64_t search = 0;
    Point next = kNone;  // Towards the start of the search.
    Literal by = 0;      // Zero for an edge of the graph.
  };
  struct Clause {
    std::vector<Literal> literals;
    std::vector<Premise> premises;
  };

  [[nodiscard]] std::span<const Edge> edges_of(Literal literal) const;
  bool insert(Literal literal);
  void remove(Literal literal);
  bool make_room(const Edge& edge, Literal literal);
  void learn_cycle(const Edge& edge, Literal literal);
  void add_clause(Clause clause);
  Verdict revise(Effort effort);

  const Graph& graph_;
  const Budget& budget_;
  Pacer pacer_;
  std::vector<Point> order_;
  std::vector<std::uint32_t> places_;
  std::vector<Variable> variables_{1};
  Edges edges_;
  std::vector<std::vector<Chosen>> chosen_;  // By the point that they lead to.
  std::vector<Clause> clauses_;
  std::size_t handed_over_ = 0;  // Of the clauses, to the solver.
  std::vector<int> solver_variables_;
  std::unique_ptr<Sat> sat_;
  bool stuck_ = false;
  std::size_t granted_ = 0;

  std::uint64_t search_ = 0;
  std::vector<Visit> visits_;
  std::vector<Point> found_;
  std::vector<std::pair<Point, Visit>> deferred_;
};

}  // namespace tsafe::txn
