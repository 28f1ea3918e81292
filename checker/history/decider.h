// Decides one problem, a limited effort at a time.
//
// A search finds a linearization quickly if there is one, but to exhaust it can take for ever. So
// whenever it stalls, windows around where it is stuck are searched too. A window is a
// relaxation: if it fails, so does the problem, and it is most of the explanation.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "checker/budget.h"
#include "checker/history/workload.h"
#include "checker/verdict.h"

namespace tsafe {

class OrderSearch;

// Tests vary these. No verdict depends on them.
struct Tuning {
  bool fast_paths = true;
  std::uint64_t patience = 2000;  // Moves without progress before the first windows are tried.
};

struct Method {
  const Workload& workload;
  const Budget& budget;
  Tuning tuning;

  // With no windows, in at most `moves` moves, which it deducts. `culprit` is set on a violation.
  Verdict judge(const Problem& problem, std::uint64_t& moves, TaskId* culprit = nullptr) const;
};

class Decider {
 public:
  Decider(const Method& method, const Problem& problem);
  Decider(const Decider&) = delete;
  Decider& operator=(const Decider&) = delete;
  ~Decider();

  // Unknown means that it can be run again.
  Verdict run(std::uint64_t moves);

  // After Ok.
  Linearization& order() { return order_; }
  // After Violation: a part or a relaxation of the problem that fails, and is small if possible.
  Problem refutation();

 private:
  [[nodiscard]] Problem window(const std::vector<TaskId>& by_return, std::uint32_t first,
                               std::uint32_t last) const;
  bool refute(TaskId stuck, std::uint64_t moves);
  bool refute_as_stale(TaskId stuck, std::uint64_t moves);

  const Method& method_;
  const Problem& problem_;
  std::unique_ptr<Object> object_;
  std::unique_ptr<OrderSearch> search_;
  std::uint64_t patience_;

  Linearization order_;
  TaskId culprit_ = kNoTask;
  std::optional<Problem> refutation_;
};

}  // namespace tsafe
