// Breadth-first search, a level at a time. Threads race to insert states, so the order within a
// level varies, but nothing that the search reports depends on that order.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checker/explore/state_set.h"
#include "checker/explore/team.h"
#include "checker/progress.h"

namespace tsafe {

// Where an `always` property first fails, or a `reachable` one is first met.
struct Finding {
  int depth = 0;
  State state;  // The least such state at that depth. Empty for a milestone.
};

class Search {
 public:
  // Watches the properties with these numbers.
  Search(Team& team, std::vector<int> watched, bool findable, Progress& progress);

  [[nodiscard]] bool complete() const { return depth() >= 0 && level(depth()).empty(); }
  // Finds the states of the next level. After a Stop, the findings and counts still hold.
  void advance();

  [[nodiscard]] const std::optional<Finding>& finding(int property) const {
    return findings_[property];
  }
  // A shortest path from the initial state. States keep no link to a parent: that would cost
  // memory, and which thread set it is a matter of luck. This searches each earlier level again.
  std::vector<State> path_to(const Finding& finding);

  [[nodiscard]] int depth() const { return static_cast<int>(level_ends_.size()) - 1; }
  [[nodiscard]] std::uint64_t state_count() const { return state_count_; }
  // By action. Ask before path_to(), which fires them again.
  std::map<std::string, std::uint64_t> firings();

  [[nodiscard]] const StateSet& states() const { return states_; }
  // All states, level after level.
  [[nodiscard]] std::span<const Block> blocks() const { return blocks_; }

 private:
  struct alignas(64) Worker {
    std::span<const Block> claimed;
    Block unexpanded;
    Block space;
    Batch batch;  // Of the successors in the instance's stepper.
    std::vector<Block> found;
    std::vector<State> findings;  // By property.
  };

  [[nodiscard]] std::span<const Block> level(int depth) const;
  void insert_initial_state();
  void expand_level();
  std::span<const Block> claim(std::span<const Block> frontier);
  void work(Worker& worker, Instance& instance, std::span<const Block> frontier);
  bool insert_successors(Worker& worker, Instance& instance);
  void judge(Worker& worker, Instance& instance, Block fresh);
  void close_level();

  Team& team_;
  Progress& progress_;
  std::size_t width_;
  StateSet states_;
  std::vector<Worker> workers_;
  std::vector<int> watched_;  // Those not found yet.
  std::vector<std::optional<Finding>> findings_;

  std::vector<Block> blocks_;
  std::vector<std::size_t> level_ends_;
  std::uint64_t state_count_ = 0;

  std::size_t members_used_ = 1;
  std::atomic<bool> needs_room_ = false;
  alignas(64) std::atomic<std::size_t> next_block_ = 0;
};

}  // namespace tsafe
