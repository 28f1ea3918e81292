#include "checker/history/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "checker/history/hints.h"
#include "checker/history/order_search.h"
#include "checker/history/shrink.h"

namespace tsafe {
namespace {

constexpr std::uint64_t kEffort = 20'000;
constexpr std::size_t kMostTold = 300;  // Operations that are worth a plain search, or hints.
constexpr std::size_t kMostStates = 4;
constexpr std::size_t kMostSuspects = 32;

using Operations = std::vector<const Operation*>;

// "write 3", "read -> 3"
std::string in_words(const Workload& workload, const Operation& operation) {
  if (std::string told = workload.tell(operation); !told.empty()) return told;
  std::string words = workload.functions[operation.function];
  const bool echoed = operation.output == operation.input;
  const bool asks = tsafe::asks(words);
  if (!asks && !operation.input.is_null() && (echoed || words != "txn" || !operation.known()))
    words.append(" ").append(operation.input.brief());
  if (operation.known() && (asks || (!echoed && !operation.output.is_null())))
    words.append(" -> ").append(operation.output.brief());
  return words;
}

class Explainer {
 public:
  Explainer(const Subject& subject, const Part& part, const Method& method, Anomaly& anomaly)
      : subject_(subject),
        part_(part),
        method_(method),
        workload_(method.workload),
        anomaly_(anomaly),
        core_(problem_of(subject.history, anomaly.operations, subject.clock, part.initial)) {}

  void find_culprit(const Problem& failing) {
    TaskId culprit = kNoTask;
    std::uint64_t moves = kEffort + 4 * std::uint64_t{failing.size()};
    if (method_.judge(failing, moves, &culprit) != Verdict::Violation) return;
    anomaly_.culprit = failing[culprit].operation;
    std::string reason = workload_.complaint(failing, culprit);
    if (reason.empty() && core_.size() <= kMostTold) reason = possible_states(failing);
    const Operation& operation = *anomaly_.culprit;
    anomaly_.explanation += fmt::format(" Process {}'s {}, {}, cannot be placed{}.",
                                        subject_.history.processes[operation.process].brief(),
                                        in_words(workload_, operation), where(operation.ret),
                                        reason.empty() ? "" : ": " + reason);
  }

  void find_hints() {
    if (core_.size() > kMostTold) return;
    hint_at_failure();
    const auto slack =
        slack_hint(subject_.history, anomaly_.operations, subject_.clock,
                   [&](Clock clock) { return fits(anomaly_.operations, clock, part_.initial); });
    if (slack) anomaly_.hints.push_back(*slack);
    hint_at_initial();
    const auto paired = [](const Operation* operation) {
      return operation->input.is_pair() || operation->output.is_pair();
    };
    if (part_.key.is_null() && all(part_.operations, paired)) {
      anomaly_.hints.emplace_back(
          "Every value is a pair. If that is [key value], use --independent.");
    }
  }

 private:
  [[nodiscard]] std::string where(const Moment& moment) const {
    const History& history = subject_.history;
    return history.parts.empty() ? fmt::format("on line {}", moment.line)
                                 : fmt::format("at {}", history.place(moment.line));
  }

  [[nodiscard]] bool fits(const Operations& operations, Clock clock, Value initial) const {
    std::uint64_t moves = kEffort;
    return method_.judge(problem_of(subject_.history, operations, clock, initial), moves) ==
           Verdict::Ok;
  }

  // What the object can be while the culprit is under way, by the specification alone.
  std::string possible_states(const Problem& failing) {
    const auto object = workload_.plain_object(core_);
    OrderSearch search(core_, *object, Care::Thorough, method_.budget);
    std::uint64_t moves = kEffort;
    if (search.run(moves) != OrderSearch::Status::Exhausted) return {};
    const Operation* const stuck =
        core_[search.pending().returning_at(search.furthest())].operation;
    if (!any(failing.tasks,
             [&](const Task& task) { return task.operation == stuck && !task.optional; }))
      return {};
    anomaly_.culprit = stuck;
    std::set<std::string> states;
    for (const Object::State state : search.furthest_states())
      states.insert(object->describe(state));
    if (states.size() > kMostStates || states.contains("")) return {};
    return fmt::format("by its return, the {} can only be {}", workload_.name,
                       fmt::join(states, " or "));
  }

  void hint_at_failure() {
    std::size_t suspects = 0;
    for (auto at = part_.operations.rbegin();
         at != part_.operations.rend() && suspects < kMostSuspects; ++at) {
      if ((*at)->outcome != Outcome::Fail || workload_.observes(**at) || too_late(**at)) continue;
      if (!any(anomaly_.operations, [&](const Operation* user) {
            return user->known() && workload_.feeds(**at, *user);
          }))
        continue;
      ++suspects;
      Operation doubted = **at;
      doubted.outcome = Outcome::Info;
      Operations operations = anomaly_.operations;
      operations.insert(std::lower_bound(operations.begin(), operations.end(), *at), &doubted);
      if (!fits(operations, subject_.clock, part_.initial)) continue;
      return anomaly_.hints.push_back(
          failure_hint(in_words(workload_, doubted), where(doubted.ret)));
    }
  }

  // Whether it is called after all the known operations have returned.
  [[nodiscard]] bool too_late(const Operation& operation) const {
    return all(anomaly_.operations, [&](const Operation* other) {
      if (!other->known()) return true;
      if (subject_.clock.order == Order::File) return other->ret.event < operation.call.event;
      return time_of(other->ret) + 2 * subject_.clock.slack < time_of(operation.call);
    });
  }

  // The value must suit the start of the history too.
  void hint_at_initial() {
    for (const Operation* const operation : anomaly_.operations) {
      if (!operation->known()) continue;
      for (const Value value : {operation->output, operation->input[0], operation->output[0][2]}) {
        if (value.absent() || value.is(Value::Kind::Map) || value == part_.initial ||
            !workload_.fault_in_initial(value).empty())
          continue;
        if (!fits(anomaly_.operations, subject_.clock, value) ||
            !fits(start_up_to(operation), subject_.clock, value))
          continue;
        return anomaly_.hints.push_back(initial_hint(value));
      }
    }
  }

  [[nodiscard]] Operations start_up_to(const Operation* last) const {
    const auto begin = part_.operations.begin();
    const auto size = std::find(begin, part_.operations.end(), last) + 1 - begin;
    return {begin, begin + std::min<std::ptrdiff_t>(size, kEffort / 8)};
  }

  const Subject& subject_;
  const Part& part_;
  const Method& method_;
  const Workload& workload_;
  Anomaly& anomaly_;
  Problem core_;
};

}  // namespace

Anomaly explain_failure(const Subject& subject, const Part& part, const Problem& whole,
                        Problem failing, const Method& method) {
  failing = shrunk(std::move(failing), method);
  Anomaly anomaly{.type = "not-linearizable",
                  .breaks = kLinearizability,
                  .key = part.key,
                  .operations = with_context(failing, whole, method.workload)};
  for (const Operation* const operation : anomaly.operations)
    anomaly.words.push_back(in_words(method.workload, *operation));
  anomaly.minimal = subject.history.excerpt(anomaly.operations);
  const std::size_t size = anomaly.operations.size();
  anomaly.explanation =
      size == 1 ? "This operation is impossible."
                : fmt::format(
                      "No order of these {} operations agrees with both real time and the results.",
                      size);
  Explainer explainer(subject, part, method, anomaly);
  stop_in([&] {
    explainer.find_culprit(failing);
    explainer.find_hints();
  });
  return anomaly;
}

}  // namespace tsafe
