// Tasks of unknown outcome have no deadline, so equal ones are interchangeable once called. The
// search only counts how many of each kind it has spent.
#pragma once

#include <cstdint>
#include <vector>

#include "checker/history/object.h"

namespace tsafe {

class UnknownPool {
 public:
  // What one branch of the search has spent. Branches share their common past.
  using Account = std::uint32_t;
  static constexpr Account kNothingSpent = 0;

  UnknownPool(const Problem& problem, Object& object);

  [[nodiscard]] bool empty() const { return kinds_.empty(); }
  // One task of each kind that is called before the instant, the newest first.
  void list(Instant instant, std::vector<TaskId>& tasks) const;

  // The rest concerns the account that was last selected.
  void select(Account account);
  [[nodiscard]] Account selected() const { return path_.back(); }
  [[nodiscard]] std::uint32_t total_spent() const { return entries_[selected()].depth; }
  // The earliest of the task's kind; and the earliest that is not spent, if any.
  [[nodiscard]] TaskId first_like(TaskId task) const {
    return members_[kinds_[kind_of(task)].begin];
  }
  [[nodiscard]] TaskId next_like(TaskId task) const;
  void spend(TaskId task);
  [[nodiscard]] bool has_spent_all_of(Account other) const;

 private:
  struct Kind {
    std::uint32_t begin = 0;  // In members_.
    std::uint32_t size = 0;
    std::uint32_t spent = 0;
  };
  struct Entry {
    Account before;
    std::uint32_t depth;
    std::uint32_t kind;
    std::uint32_t spent;  // Of that kind, with this one.
  };

  [[nodiscard]] std::uint32_t kind_of(TaskId task) const { return kind_of_[task]; }
  [[nodiscard]] bool on_path(Account account) const {
    const std::uint32_t depth = entries_[account].depth;
    return depth < path_.size() && path_[depth] == account;
  }

  const Problem& problem_;
  std::vector<std::uint32_t> kind_of_;
  std::vector<Kind> kinds_;  // By their first call.
  std::vector<TaskId> members_;
  std::vector<Entry> entries_{{}};
  std::vector<Account> path_{kNothingSpent};
  std::vector<Account> scratch_;
};

}  // namespace tsafe
