// A kind of object whose histories can be checked for linearizability.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checker/budget.h"
#include "checker/history/object.h"

namespace tsafe {

struct Decision {
  bool linearizable = false;
  Linearization order;
  TaskId culprit = kNoTask;  // A known task near the failure.
};

// For an operation that only hands over a value: whether that is missing, or the reply tells of
// another. An acknowledgement such as true or "ok" tells of none.
std::string fault_in_argument(const Operation& operation);

// Whether operations of this name return what they find, and take no argument.
bool asks(const std::string& function);

// To define one, write a specification: see specification.h.
class Workload {
 public:
  Workload(std::string name, std::vector<std::string> functions)
      : name(std::move(name)), functions(std::move(functions)) {}
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  const std::string name;
  // In a checked history, Operation::function indexes these.
  const std::vector<std::string> functions;

  // From the specification.

  // What is wrong with the operation's shape, if anything.
  [[nodiscard]] virtual std::string fault_in(const Operation& operation) const = 0;
  // If it cannot start from this value, what it needs instead.
  [[nodiscard]] virtual std::string fault_in_initial(Value initial) const = 0;
  // How many of the operations are legal, one after another.
  [[nodiscard]] virtual std::size_t replay(std::span<const Operation* const> operations,
                                           Value initial) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Object> plain_object(const Problem& problem) const = 0;
  [[nodiscard]] virtual bool observes(const Operation& operation) const = 0;
  [[nodiscard]] virtual bool can_start_anywhere() const = 0;

  // Whether a history that fits it means the same to every other workload that it fits.
  [[nodiscard]] virtual bool is_plainest() const { return false; }

  // Fast paths.

  [[nodiscard]] virtual std::unique_ptr<Object> fast_object(const Problem& problem) const {
    return plain_object(problem);
  }
  // Decides without a search, where it can. It may ignore Task::previous.
  [[nodiscard]] virtual std::optional<Decision> monitor(const Problem& /*problem*/,
                                                        const Budget& /*budget*/) const {
    return {};
  }

  // For small counterexamples. Leaving out a task that feeds none of the rest cannot make a good
  // history fail.

  [[nodiscard]] virtual bool feeds(const Operation& source, const Operation& /*user*/) const {
    return !observes(source);
  }
  // Whether that is sure of this problem, so that a part that fails refutes it.
  [[nodiscard]] virtual bool knows_all_feeders(const Problem& /*problem*/) const { return true; }
  // Whether what came before this operation matters to nothing after it.
  [[nodiscard]] virtual bool resets(const Operation& /*operation*/) const { return false; }
  // Adds to `kept` all that feeds it, however indirectly. Returns the work that this took.
  virtual std::size_t keep_feeders(const Problem& problem, TaskSet& kept) const;
  // Whether a kept task needs feeders that are called after it has returned.
  [[nodiscard]] virtual bool pairs_tasks() const { return false; }
  // The operation in words, where its values are too long to show.
  [[nodiscard]] virtual std::string tell(const Operation& /*operation*/) const { return {}; }
  // A better reason than the general one why the problem fails.
  [[nodiscard]] virtual std::string complaint(const Problem& /*problem*/,
                                              TaskId /*culprit*/) const {
    return {};
  }
};

using Workloads = std::vector<std::shared_ptr<const Workload>>;

}  // namespace tsafe
