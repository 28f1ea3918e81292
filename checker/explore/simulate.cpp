#include "checker/explore/simulate.h"

#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <atomic>

#include "checker/explore/narrator.h"
#include "checker/explore/sampler.h"
#include "checker/explore/shorten.h"
#include "checker/explore/vet.h"

namespace tsafe {
namespace {

constexpr std::uint64_t kRunsAtOnce = 1024;

class Simulator {
 public:
  Simulator(const Blueprint& blueprint, const SimulateOptions& options, const Budget& budget,
            Progress& progress)
      : blueprint_(blueprint),
        options_(options),
        budget_(budget),
        progress_(progress),
        walkers_([&] { return std::make_unique<Walker>(blueprint); }),
        walker_(*walkers_.local()),
        model_(walker_.model()),
        result_{setup_of(blueprint, model_)} {
    result_.seed = options.seed;
    for (const std::string& name : options.properties) {
      require_known("property", name, names_of(model_.properties));
      for (const int number : model_.property_order()) {
        if (model_.properties[number].name != name) continue;
        if (model_.properties[number].kind != PropertyKind::Always)
          throw InputError(name + " cannot be judged by sampling; use explore");
        invariants_.push_back(number);
      }
    }
    if (invariants_.empty()) invariants_ = walker_.invariants();
  }

  Simulation run() {
    progress_.start("simulating", "run");
    result_.stop = stop_in([&] {
      vet(blueprint_);
      while (result_.runs < options_.runs && !failed_) take_batch();
    });
    if (failed_) {
      progress_.phase = "shortening";
      result_.unshortened = result_.last.size();
      result_.last = shortened(walker_, result_.last, *failed_, budget_);
    }
    conclude();
    return result_;
  }

 private:
  struct Walk {
    bool finished = false;
    std::size_t steps = 0;
    std::optional<int> failed;
    Run run;
  };

  Walk walk(Walker& walker, std::uint64_t number) const {
    Walk walk{true};
    Sampler sampler(walker, options_.seed + number);
    State state = walker.instance().initial_state();
    while (!(walk.failed = walker.failing(invariants_, state)) && walk.steps < options_.depth) {
      budget_.check();
      const std::optional<Turn> turn = sampler.advance(state);
      if (!turn) break;
      ++walk.steps;
      walk.run.push_back(*turn);
    }
    if (!walk.failed && number + 1 < options_.runs) walk.run = Run();
    return walk;
  }

  // The first run that fails counts, so that threads do not change the result.
  void take_batch() {
    std::vector<Walk> walks(std::min(kRunsAtOnce, options_.runs - result_.runs));
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> found = false;
    const std::optional<Stop> stop = stop_in([&] {
      tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int /*thread*/) {
        for (std::size_t i = 0; !found && (i = next++) < walks.size(); ++progress_.done) {
          walks[i] = walk(*walkers_.local(), result_.runs + i);
          if (walks[i].failed) found = true;
        }
      });
    });
    const std::uint64_t first = result_.runs;
    for (std::size_t i = 0; i < walks.size() && !failed_; ++i) {
      // After a limit, a violation still counts if an earlier run is unfinished.
      if (!walks[i].finished || (result_.runs < first + i && !walks[i].failed)) continue;
      result_.runs = first + i + 1;
      result_.steps += walks[i].steps;
      result_.cut_short += walks[i].steps == options_.depth ? 1 : 0;
      failed_ = walks[i].failed;
      result_.last = std::move(walks[i].run);
    }
    if (stop) throw Stop(*stop);
  }

  void conclude() {
    const State last = failed_ ? walker_.states_of(result_.last).back() : State();
    for (const int number : invariants_) {
      PropertyResult result{model_.properties[number]};
      if (failed_ && walker_.failing({&number, 1}, last)) {
        result.verdict = Verdict::Violation;
        result.run = result_.last;
        result.trace = Narrator(blueprint_, result.run).tell(number);
      }
      result_.properties.push_back(result);
    }
    result_.verdict = failed_                               ? Verdict::Violation
                      : result_.stop || invariants_.empty() ? Verdict::Unknown
                                                            : Verdict::Ok;
    result_.seconds = budget_.seconds_used();
  }

  const Blueprint& blueprint_;
  const SimulateOptions& options_;
  const Budget& budget_;
  Progress& progress_;
  tbb::enumerable_thread_specific<std::unique_ptr<Walker>> walkers_;
  Walker& walker_;
  const Declarations& model_;
  Simulation result_;
  std::vector<int> invariants_;
  std::optional<int> failed_;
};

}  // namespace

Simulation simulate(const Blueprint& blueprint, const SimulateOptions& options,
                    const Budget& budget, Progress& progress) {
  Simulation result;
  budget.with_threads([&] { result = Simulator(blueprint, options, budget, progress).run(); });
  return result;
}

}  // namespace tsafe
