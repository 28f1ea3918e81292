#include "checker/history/workload.h"

namespace tsafe {

std::string fault_in_argument(const Operation& operation) {
  const auto& [input, output] = std::tie(operation.input, operation.output);
  if (input.absent()) return "this call has no value; if that has another name, use --map";
  const bool acknowledges = output.is_null() || output.is(Value::Kind::Boolean) ||
                            output == Value::integer(0) || output == Value::word("") ||
                            output == Value::word("ok") || output == Value::word("OK");
  const bool differs =
      output != input && !acknowledges && (input.is_null() || input.kind() == output.kind());
  return differs ? "the reply does not match the call: it has another value" : "";
}

bool asks(const std::string& function) {
  return function == "read" || function == "get" || function == "dequeue" || function == "pop";
}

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
