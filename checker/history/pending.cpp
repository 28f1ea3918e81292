#include "checker/history/pending.h"

#include <algorithm>

namespace tsafe {

Pending::Pending(const Problem& problem)
    : problem_(problem), by_return_(problem.known_by_return()), slots_(problem.size()) {
  std::vector<std::uint32_t> free;
  auto next_return = by_return_.begin();
  for (const TaskId id : problem.ids()) {
    if (!problem[id].known()) continue;
    while (problem[*next_return].ret < problem[id].call) free.push_back(slots_[*next_return++]);
    if (free.empty()) free.push_back(slot_count_++);
    slots_[id] = free.back();
    free.pop_back();
  }
  admit_calls();
}

void Pending::admit_calls() {
  if (position_ == end()) return;
  for (const Instant now = instant(); called_ < problem_.size() && problem_[called_].call < now;
       ++called_) {
    const Instant ret = problem_[called_].ret;
    if (ret == kNever) continue;
    tasks_.push_back(called_);
    for (auto at = tasks_.end() - 1; at != tasks_.begin() && problem_[at[-1]].ret > ret; --at)
      std::iter_swap(at, at - 1);
  }
}

void Pending::move_to(std::uint32_t position) {
  while (position_ < position) {
    tasks_.erase(tasks_.begin());
    ++position_;
    admit_calls();
  }
  while (position_ > position) {
    tasks_.insert(tasks_.begin(), by_return_[--position_]);
    const TaskId called = called_;
    while (problem_[called_ - 1].call > instant()) --called_;
    if (called_ != called) std::erase_if(tasks_, [&](TaskId task) { return task >= called_; });
  }
}

}  // namespace tsafe
