// Breadth-first search, a level at a time. Threads race to insert states, so the order within a
// level varies, but nothing that the search reports depends on that order. Nor does it depend on
// where states come from: an expansion here, another rank, or a checkpoint.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checker/explore/checkpoint.h"
#include "checker/explore/codec.h"
#include "checker/explore/outbox.h"
#include "checker/explore/team.h"
#include "checker/progress.h"

namespace tsafe {

// Where an `always` property first fails, or a `reachable` one is first met.
struct Finding {
  int depth = 0;
  State state;  // The least such state at that depth. Empty for a milestone.
};

// How often each action has fired.
using Firings = std::map<std::string, std::uint64_t>;

struct SearchPlan {
  std::vector<int> watched;  // The numbers of properties.
  bool compact = true;       // Then there are no states() to ask.
  std::unique_ptr<Checkpoint> checkpoint;
};

// Counts and findings are those of all ranks.
class Search {
 public:
  Search(Team& team, Ranks& ranks, SearchPlan plan, Progress& progress);

  [[nodiscard]] bool complete() const { return complete_; }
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
  Firings firings();

  [[nodiscard]] const StateSet& states() const { return states_; }
  // All states, level after level.
  [[nodiscard]] std::span<const Block> blocks() const { return blocks_; }

 private:
  struct alignas(64) Worker {
    std::span<const Block> claimed;
    Block unexpanded;
    std::optional<Outbox> outbox;
    std::span<const Word> unsifted;
    StateCodec::Hand hand;
    Batch batch;
    Block space;
    std::vector<Block> found;
    std::vector<State> findings;  // By property.
  };
  // Gives a worker its next unsifted states. False if none are left.
  using Source = std::function<bool(Worker&, Instance&)>;

  [[nodiscard]] std::span<const Block> level(int depth) const;
  void find_level();
  void expand(std::span<const Block> frontier);
  std::span<const Block> claim(std::span<const Block> frontier);
  void take_in(std::span<const Word> states);
  void absorb(std::size_t members, const Source& source);
  bool insert_unsifted(Worker& worker, Instance& instance);
  void judge(Worker& worker, Instance& instance, Block fresh);
  void close_level();
  void discard_old_levels();

  Packet note();
  void save_level();
  State least_parent(Team& team, const State& child, int depth);

  Team& team_;
  Ranks& ranks_;
  Progress& progress_;
  SearchPlan plan_;  // Watches only what is not found yet.
  std::size_t width_;
  State initial_;
  StateCodec codec_;
  StateSet states_;
  std::vector<Worker> workers_;
  std::vector<std::optional<Finding>> findings_;

  std::vector<Block> blocks_;
  std::vector<std::size_t> level_ends_;
  int first_kept_level_ = 0;  // The states of those before it are in the table alone.
  std::uint64_t state_count_ = 0;
  bool complete_ = false;

  // Of the levels that were restored.
  Word earlier_milestones_ = 0;
  Firings earlier_firings_;

  std::size_t members_used_ = 1;
  std::atomic<bool> needs_room_ = false;
  alignas(64) std::atomic<std::size_t> next_block_ = 0;
};

}  // namespace tsafe
