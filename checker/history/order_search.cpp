#include "checker/history/order_search.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace tsafe {
namespace {

// How long to try without the reserve.
constexpr std::uint64_t kThrift = 200;
// How many returns further a spend must get to be worth it.
constexpr std::int64_t kPrice = 4;
// Past this many, the visited nodes are forgotten whenever the search gets further.
constexpr std::size_t kMostKept = 1 << 12;

}  // namespace

OrderSearch::OrderSearch(const Problem& problem, Object& object, Care care, const Budget& budget)
    : linearizer_(problem, object, care), budget_(budget), width_(linearizer_.done().size()) {
  visit({kNoNode});
}

void OrderSearch::restore(NodeId node) {
  if (std::exchange(current_, node) == node) return;
  linearizer_.restore(nodes_[node].config,
                      done_.begin() + static_cast<std::ptrdiff_t>(node * width_));
}

// Having spent less, and overwritten later, leaves at least the same moves.
bool OrderSearch::dominated(Node& node) {
  const auto key = [](const Linearizer::Config& c) {
    return std::tie(c.position, c.state, c.resumed, c.mode);
  };
  const std::vector<std::uint64_t>& done = linearizer_.done();
  NodeId& newest =
      visited_.try_emplace(absl::HashOf(key(node.config), done), kNoNode).first->second;
  for (NodeId id = newest; id != kNoNode; id = nodes_[id].same_hash) {
    const Linearizer::Config& other = nodes_[id].config;
    if (key(other) == key(node.config) && other.overwritten >= node.config.overwritten &&
        linearizer_.pool().has_spent_all_of(other.account) &&
        std::equal(done.begin(), done.end(),
                   done_.begin() + static_cast<std::ptrdiff_t>(id * width_))) {
      return true;
    }
    watch_budget();
  }
  node.same_hash = std::exchange(newest, static_cast<NodeId>(nodes_.size()));
  return false;
}

void OrderSearch::visit(Branch branch) {
  Node node{linearizer_.config(), branch};
  current_ = kNoNode;
  if (node.config.position > furthest_) {
    furthest_ = node.config.position;
    stalled_ = stalled_in_reserve_ = 0;
    reserve_floor_ = kNoFloor;
    if (visited_.size() > kMostKept) visited_.erase(visited_.begin(), visited_.end());
  } else if (dominated(node)) {
    return;
  }
  if (nodes_.size() == kNoNode) throw Stop::StateLimit;
  current_ = static_cast<NodeId>(nodes_.size());
  nodes_.push_back(node);
  for (const std::uint64_t word : linearizer_.done()) done_.push_back(word);
  found_ = linearizer_.finished();
  if (found_) return;
  linearizer_.usual_moves(moves_);
  push_moves(current_);
  if (linearizer_.has_reserve())
    reserve_.push({node.config.position - kPrice * linearizer_.pool().total_spent(), current_});
}

void OrderSearch::push_moves(NodeId node) {
  for (; !moves_.empty(); moves_.pop_back()) stack_.push_back({node, moves_.back()});
}

// A specification's states can be of any size, so memory is watched by the clock.
void OrderSearch::watch_budget() {
  if (++ticks_ % 256 != 0) return;
  budget_.check();
  const double now = budget_.seconds_used();
  if (next_memory_check_ != 0 && now < next_memory_check_) return;
  constexpr std::size_t kMargin = 16 << 20;
  if (next_memory_check_ != 0)
    budget_.require(kMargin + 2 * (17 * visited_.size() + sizeof(Reserve) * reserve_.size()));
  next_memory_check_ = now + 0.02;
}

OrderSearch::Status OrderSearch::run(std::uint64_t& moves, std::uint64_t patience) {
  for (; !found_; --moves, ++stalled_) {
    if (stack_.empty() && reserve_.empty()) return Status::Exhausted;
    if (moves == 0 || stalled_ >= patience) return Status::Paused;
    watch_budget();
    const bool from_reserve = stack_.size() > reserve_floor_;
    if (!from_reserve) reserve_floor_ = kNoFloor;
    if (from_reserve) ++stalled_in_reserve_;
    if (stack_.empty() ||
        (!from_reserve && !reserve_.empty() && stalled_ > kThrift + 2 * stalled_in_reserve_)) {
      reserve_floor_ = stack_.size();
      ++stalled_in_reserve_;
      restore(reserve_.top().node);
      reserve_.pop();
      linearizer_.reserve_moves(moves_);
      push_moves(current_);
      continue;
    }
    const Branch branch = stack_.back();
    stack_.pop_back();
    restore(branch.from);
    linearizer_.make(branch.move);
    visit(branch);
  }
  return Status::Found;
}

Linearization OrderSearch::order() {
  std::vector<Linearizer::Move> path;
  for (auto id = static_cast<NodeId>(nodes_.size() - 1); id != 0; id = nodes_[id].branch.from) {
    path.push_back(nodes_[id].branch.move);
  }
  Linearization order;
  order.reserve(pending().end() + linearizer_.pool().total_spent());
  linearizer_.restart(&order);
  for (; !path.empty(); path.pop_back()) linearizer_.make(path.back());
  return order;
}

std::vector<Object::State> OrderSearch::furthest_states() const {
  std::vector<Object::State> states;
  for (const Node& node : nodes_) {
    if (node.config.position == furthest_) states.push_back(node.config.state);
  }
  std::sort(states.begin(), states.end());
  states.erase(std::unique(states.begin(), states.end()), states.end());
  return states;
}

}  // namespace tsafe
