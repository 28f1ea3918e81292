#include "checker/history/linearizability.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <new>
#include <stdexcept>

#include "checker/history/decider.h"
#include "checker/history/explain.h"
#include "checker/history/verify.h"

namespace tsafe {
namespace {

constexpr std::size_t kMostAnomalies = 3;
// What a search needs for each operation before it starts to watch its memory itself.
constexpr std::size_t kSetUpBytes = 80;
constexpr std::size_t kSmall = 2000;

class Job {
 public:
  Job(const Subject& subject, const Part& part) : subject_(subject), part_(part) {}

  void advance(const Method& method, std::uint64_t effort) {
    method.budget.check();
    if (!work_) {
      if (part_.operations.size() > 50 * kSmall)
        method.budget.require(part_.operations.size() * kSetUpBytes);
      work_ = std::make_unique<Work>(
          method, problem_of(subject_.history, part_.operations, subject_.clock, part_.initial));
    }
    const Verdict found = work_->decider.run(effort * (kSmall + work_->problem.size()));
    if (found == Verdict::Ok) take_witness();
    verdict = found;
  }

  Anomaly explain(const Method& method) {
    return explain_failure(subject_, part_, work_->problem, work_->decider.refutation(), method);
  }

  Verdict verdict = Verdict::Unknown;
  std::vector<const Operation*> witness;

 private:
  struct Work {
    Work(const Method& method, Problem made) : problem(std::move(made)), decider(method, problem) {}

    Problem problem;
    Decider decider;
  };

  void take_witness() {
    witness.reserve(work_->decider.order().size());
    for (const TaskId task : work_->decider.order())
      witness.push_back(work_->problem[task].operation);
    work_.reset();
    const std::string flaw = flaw_in_witness(subject_.history, part_.operations, witness,
                                             *subject_.workload, subject_.clock, part_.initial);
    if (!flaw.empty()) throw std::logic_error("the search and the specification disagree: " + flaw);
  }

  const Subject& subject_;
  const Part& part_;
  std::unique_ptr<Work> work_;
};

// In rounds of growing effort, so that one hard key cannot hide another's violation, and so that
// the result does not depend on threads.
void decide(std::vector<Job>& jobs, const Method& method, bool small, Progress& progress) {
  std::vector<Job*> open;
  open.reserve(jobs.size());
  for (Job& job : jobs) open.push_back(&job);
  for (std::uint64_t effort = 16; !open.empty(); effort *= 2, small = false) {
    const auto advance = [&](std::size_t i) {
      open[i]->advance(method, effort);
      if (open[i]->verdict != Verdict::Unknown) ++progress.done;
    };
    if (small || open.size() == 1) {
      for (std::size_t i = 0; i < open.size(); ++i) advance(i);
    } else {
      tbb::parallel_for(std::size_t{0}, open.size(), advance);
    }
    if (any(open, [](const Job* job) { return job->verdict == Verdict::Violation; })) return;
    std::erase_if(open, [](const Job* job) { return job->verdict == Verdict::Ok; });
  }
}

}  // namespace

Judgement check_objects(const Subject& subject, const Budget& budget, Progress& progress,
                        Tuning tuning) {
  const Method method{*subject.workload, budget, tuning};
  std::vector<Job> jobs;
  jobs.reserve(subject.parts.size());
  for (const Part& part : subject.parts) jobs.emplace_back(subject, part);

  Judgement result;
  progress.start("checking", "key");
  result.stop =
      stop_in([&] { decide(jobs, method, subject.history.operations.size() < kSmall, progress); });
  for (Job& job : jobs) {
    result.keys_linearizable += job.verdict == Verdict::Ok ? 1 : 0;
    if (job.verdict != Verdict::Violation || ++result.keys_violated > kMostAnomalies) continue;
    progress.phase = "explaining";
    result.anomalies.push_back(job.explain(method));
  }
  if (result.keys_violated > 0) {
    result.verdict = Verdict::Violation;
  } else if (result.stop) {
    result.reason = fmt::format("the {} ended the search, with {} of {} keys found linearizable",
                                name_of(*result.stop), result.keys_linearizable, jobs.size());
  } else {
    result.verdict = Verdict::Ok;
    for (const Job& job : jobs) {
      for (const Operation* const operation : job.witness)
        result.evidence.calls.push_back(operation->call.event);
    }
  }
  result.checks = {{kLinearizability, result.verdict}};
  return result;
}

std::string flaw_in_calls(const Subject& subject, const std::vector<std::uint32_t>& calls) {
  absl::flat_hash_map<Value, std::vector<const Operation*>> by_key;
  for (const std::uint32_t event : calls) {
    const Operation* const operation = subject.history.called_at(event);
    if (operation == nullptr) return fmt::format("event {} of the history is not a call", event);
    by_key[operation->key].push_back(operation);
  }
  for (const Part& part : subject.parts) {
    std::string flaw = flaw_in_witness(subject.history, part.operations, by_key[part.key],
                                       *subject.workload, subject.clock, part.initial);
    if (!flaw.empty()) return flaw;
  }
  return {};
}

}  // namespace tsafe
