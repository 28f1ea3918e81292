// The threads of a search, each with its own instance of the model.
#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/instance.h"

namespace tsafe {

class Team {
 public:
  // As large as the current TBB arena.
  Team(Blueprint blueprint, const Budget& budget)
      : blueprint_(std::move(blueprint)),
        budget_(budget),
        instances_(tbb::this_task_arena::max_concurrency()) {}

  [[nodiscard]] std::size_t size() const { return instances_.size(); }
  [[nodiscard]] const Blueprint& blueprint() const { return blueprint_; }
  [[nodiscard]] const Budget& budget() const { return budget_; }

  // Made on first use, so that a small search pays for one.
  Instance& instance(std::size_t member = 0) {
    if (!instances_[member]) {
      instances_[member] = std::make_unique<Instance>(blueprint_);
      instances_[member]->stepper().budget = &budget_;
    }
    return *instances_[member];
  }

  // Calls work(member) for the first `members`, in parallel.
  template <class Work>
  void run(std::size_t members, const Work& work) {
    members = std::min(members, size());
    if (members <= 1) return work(0);
    tbb::parallel_for(std::size_t{0}, members, work, tbb::simple_partitioner());
  }

  // Calls work(member, item) for every item below `items`, while the budget lasts.
  template <class Work>
  void share(std::size_t items, const Work& work) {
    std::atomic<std::size_t> next = 0;
    run(items, [&](std::size_t member) {
      for (std::size_t item = next++; item < items; item = next++) {
        budget_.check();
        work(member, item);
      }
    });
  }

 private:
  Blueprint blueprint_;
  const Budget& budget_;
  std::vector<std::unique_ptr<Instance>> instances_;
};

}  // namespace tsafe
