#include "checker/history/workload.h"

namespace tsafe {

std::size_t Workload::keep_feeders(const Problem& problem, TaskSet& kept) const {
  std::vector<TaskId> users;
  std::vector<TaskId> left_out;
  for (const TaskId id : problem.ids()) {
    if (kept[id] != 0) {
      users.push_back(id);
    } else if (!observes(*problem[id].operation)) {
      left_out.push_back(id);
    }
  }
  std::size_t work = problem.size();
  for (std::size_t i = 0; i < users.size() && !left_out.empty(); ++i) {
    const Task& user = problem[users[i]];
    work += left_out.size() / 8;
    std::erase_if(left_out, [&](TaskId id) {
      if (problem[id].call > user.ret || !feeds(*problem[id].operation, *user.operation))
        return false;
      kept[id] = 1;
      users.push_back(id);
      return true;
    });
  }
  return work;
}

}  // namespace tsafe
