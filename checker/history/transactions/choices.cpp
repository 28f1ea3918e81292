#include "checker/history/transactions/choices.h"

#include <cadical.hpp>

#include <algorithm>
#include <numeric>

namespace tsafe::txn {
namespace {

constexpr std::size_t kMostTries = 8;
constexpr int kConflictsPerRound = 2000;
constexpr int kConflictsForCore = 50'000;
constexpr std::size_t kGrant = 1 << 16;  // Variables and clauses between two looks at memory.
constexpr std::size_t kBytesEach = 400;

}  // namespace

class Choices::Sat : public CaDiCaL::Solver, CaDiCaL::Terminator {
 public:
  explicit Sat(const Budget& budget) : budget_(budget) {
    // These would ignore the phases that keep each model near the last. And the solver must not
    // write to standard output.
    set("lucky", 0);
    set("elim", 0);
    set("quiet", 1);
    connect_terminator(this);
  }
  ~Sat() override { disconnect_terminator(); }

  Verdict run(int conflicts) {
    limit("conflicts", conflicts);
    const int result = solve();
    if (result == 0) budget_.check();
    return result == 10 ? Verdict::Ok : result == 20 ? Verdict::Violation : Verdict::Unknown;
  }

 private:
  bool terminate() override {
    return stop_in([&] { budget_.check(); }).has_value();
  }

  const Budget& budget_;
};

Choices::Choices(const Graph& graph, std::vector<Point> order, const Budget& budget)
    : graph_(graph),
      budget_(budget),
      pacer_(budget),
      order_(std::move(order)),
      places_(places_in(order_)),
      chosen_(order_.size()),
      visits_(order_.size()) {}

Choices::~Choices() = default;

std::uint32_t Choices::distance(std::span<const Edge> edges) const {
  std::uint32_t most = 0;
  for (const Edge& edge : edges) {
    if (place(edge.from) >= place(edge.to))
      most = std::max(most, 1 + place(edge.from) - place(edge.to));
  }
  return most;
}

Literal Choices::add(std::span<const Edge> if_true) {
  pacer_.tick();
  if (variables_.size() + clauses_.size() > granted_ + kGrant) {
    granted_ = variables_.size() + clauses_.size();
    budget_.require(std::max(kGrant, granted_ / 2) * kBytesEach);
  }
  Variable& variable = variables_.emplace_back();
  variable.begin = edges_.size();
  edges_.insert(edges_.end(), if_true.begin(), if_true.end());
  variable.middle = variable.end = edges_.size();
  return static_cast<Literal>(variables_.size() - 1);
}

void Choices::add_either(std::span<const Edge> one, std::span<const Edge> other) {
  const Literal literal = add(one);
  edges_.insert(edges_.end(), other.begin(), other.end());
  variables_[literal].end = edges_.size();
  variables_[literal].inserted = false;
  stuck_ |= !insert(literal) && !insert(-literal);
}

void Choices::require(std::span<const Literal> clause, std::span<const Point> about) {
  stuck_ |= !any(clause, [&](Literal literal) { return holds(literal); });
  Clause added{{clause.begin(), clause.end()}};
  for (const Point point : about) added.premises.push_back({point, point});
  add_clause(std::move(added));
}

std::vector<Literal> Choices::require_one(std::span<const Edges> options,
                                          std::span<const Point> about,
                                          std::vector<Literal> literals) {
  std::vector<Literal> added;
  std::vector<std::pair<std::uint32_t, Literal>> nearest;
  for (const Edges& option : options)
    nearest.emplace_back(distance(option), added.emplace_back(add(option)));
  std::sort(nearest.begin(), nearest.end());
  nearest.resize(std::min(nearest.size(), kMostTries));
  any(nearest, [&](const auto& option) { return insert(option.second); });
  literals.insert(literals.end(), added.begin(), added.end());
  require(literals, about);
  return added;
}

void Choices::add_clause(Clause clause) {
  for (const Literal literal : clause.literals) {
    if (!std::exchange(variables_[std::abs(literal)].in_clause, true))
      solver_variables_.push_back(std::abs(literal));
  }
  clauses_.push_back(std::move(clause));
}

std::span<const Edge> Choices::edges_of(Literal literal) const {
  const Variable& variable = variables_[std::abs(literal)];
  return {edges_.begin() + (literal > 0 ? variable.begin : variable.middle),
          edges_.begin() + (literal > 0 ? variable.middle : variable.end)};
}

// All its edges or none. The opposite literal must have none in place.
bool Choices::insert(Literal literal) {
  for (const Edge& edge : edges_of(literal)) {
    if (!make_room(edge, literal)) {
      remove(literal);
      return false;
    }
    chosen_[edge.to].push_back({edge.from, literal});
  }
  variables_[std::abs(literal)].value = literal > 0;
  variables_[std::abs(literal)].inserted = true;
  return true;
}

void Choices::remove(Literal literal) {
  for (const Edge& edge : edges_of(literal))
    std::erase_if(chosen_[edge.to], [&](const Chosen& one) { return one.literal == literal; });
}

// Moves the edge's source, and whatever leads to it, to just before its target (after
// Marchetti-Spaccamela, Nanni and Rohnert). Chosen edges are followed last, so that a cycle has as
// few as it can.
bool Choices::make_room(const Edge& edge, Literal literal) {
  const std::uint32_t low = place(edge.to);
  const std::uint32_t high = place(edge.from);
  if (high < low) return true;
  ++search_;
  found_.clear();
  deferred_.assign(1, {edge.from, Visit{search_}});
  const auto reach = [&](Point point, const Visit& visit) {
    if (place(point) < low || visits_[point].search == search_) return;
    visits_[point] = visit;
    found_.push_back(point);
  };
  for (std::size_t explored = 0, taken = 0; taken < deferred_.size();) {
    for (const std::size_t end = deferred_.size(); taken < end; ++taken)
      reach(deferred_[taken].first, deferred_[taken].second);
    for (; explored < found_.size() && visits_[edge.to].search != search_; ++explored) {
      pacer_.tick();
      const Point point = found_[explored];
      for (const Point before : graph_.predecessors(point)) reach(before, {search_, point});
      for (const auto [before, by] : chosen_[point])
        deferred_.emplace_back(before, Visit{search_, point, by});
    }
    if (visits_[edge.to].search == search_) return learn_cycle(edge, literal), false;
  }

  std::sort(found_.begin(), found_.end(), [&](Point a, Point b) { return place(a) < place(b); });
  std::uint32_t free = high;
  for (std::uint32_t at = high + 1; at-- > low;) {
    if (visits_[order_[at]].search != search_) places_[order_[free] = order_[at]] = free, --free;
  }
  for (std::uint32_t i = 0; i < found_.size(); ++i) places_[order_[low + i] = found_[i]] = low + i;
  return true;
}

void Choices::learn_cycle(const Edge& edge, Literal literal) {
  Clause clause{{-literal}};
  Point start = edge.to;
  for (Point point = edge.to; point != edge.from; point = visits_[point].next) {
    if (visits_[point].by == 0) continue;
    clause.literals.push_back(-visits_[point].by);
    clause.premises.push_back({std::exchange(start, visits_[point].next), point});
  }
  clause.premises.push_back({start, edge.from});
  add_clause(std::move(clause));
}

Verdict Choices::revise(Effort effort) {
  if (!sat_) sat_ = std::make_unique<Sat>(budget_);
  for (; handed_over_ < clauses_.size(); ++handed_over_) {
    for (const Literal literal : clauses_[handed_over_].literals) sat_->add(literal);
    sat_->add(0);
  }
  sat_->reserve(static_cast<int>(variables_.size()));
  for (int number = 1; number < std::ssize(variables_); ++number)
    sat_->phase(holds(number) ? number : -number);
  const Verdict verdict = sat_->run(effort == kAnyEffort ? -1 : kConflictsPerRound);
  if (verdict != Verdict::Ok) return verdict;

  std::vector<Literal> wanted;
  for (const int number : solver_variables_) {
    const Literal literal = sat_->val(number) > 0 ? number : -number;
    if (holds(literal) && variables_[number].inserted) continue;
    remove(-literal);
    variables_[number].value = literal > 0;
    variables_[number].inserted = false;
    wanted.push_back(literal);
  }
  stuck_ = false;
  for (const Literal literal : wanted) {
    // A choice between two sets of edges is in no clause but those of cycles, so it may flip.
    const bool either = !edges_of(-std::abs(literal)).empty();
    stuck_ |= !insert(literal) && !(either && insert(-literal));
  }
  return Verdict::Ok;
}

Verdict Choices::solve(std::span<const Refiner> refiners, Effort effort) {
  for (Effort round = 0; round < effort; round += effort == kAnyEffort ? 0 : 1) {
    budget_.check();
    bool refined = false;
    for (const Refiner& refine : refiners) refined |= refine(*this);
    if (!stuck_ && !refined) return Verdict::Ok;
    if (!stuck_) continue;
    if (const Verdict verdict = revise(effort); verdict != Verdict::Ok) return verdict;
  }
  return Verdict::Unknown;
}

// A fresh solver assumes each clause, and tells which assumptions it needed.
std::vector<Premise> Choices::refutation() const {
  Sat sat(budget_);
  const auto selector = [&](std::size_t clause) {
    return static_cast<int>(variables_.size() + clause);
  };
  for (std::size_t i = 0; i < clauses_.size(); ++i) {
    for (const Literal literal : clauses_[i].literals) sat.add(literal);
    sat.add(-selector(i));
    sat.add(0);
  }
  for (std::size_t i = 0; i < clauses_.size(); ++i) sat.assume(selector(i));
  bool refuted = false;
  stop_in([&] { refuted = sat.run(kConflictsForCore) == Verdict::Violation; });
  std::vector<Premise> premises;
  for (std::size_t i = 0; i < clauses_.size(); ++i) {
    if (!refuted || sat.failed(selector(i)))
      premises.insert(premises.end(), clauses_[i].premises.begin(), clauses_[i].premises.end());
  }
  return premises;
}

}  // namespace tsafe::txn
