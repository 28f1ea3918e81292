#include "checker/explore/explore.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "checker/explore/audit.h"
#include "checker/explore/chance.h"
#include "checker/explore/liveness.h"
#include "checker/explore/narrator.h"
#include "checker/explore/path.h"
#include "checker/explore/search.h"
#include "checker/explore/vet.h"

namespace tsafe {
namespace {

// A search of this many states is over before a short cut could pay.
constexpr std::uint64_t kFewStates = 20'000;

Blueprint without_symmetry(Blueprint blueprint) {
  blueprint.reductions.symmetry = false;
  return blueprint;
}

Blueprint coarse_form_of(Blueprint blueprint) {
  blueprint.settings.coarse = true;
  return blueprint;
}

void tell(const Blueprint& blueprint, const Path& path, int property, PropertyResult& result) {
  result.run = run_along(blueprint, path);
  result.trace = Narrator(blueprint, result.run).tell(property);
  result.trace->loop_start = path.loop_start;
}

class Explorer {
 public:
  Explorer(const Blueprint& blueprint, const ExploreOptions& options, const Budget& budget,
           Ranks& ranks, Progress& progress)
      : blueprint_(blueprint),
        options_(options),
        budget_(budget),
        ranks_(ranks),
        progress_(progress),
        team_(blueprint, budget),
        model_(team_.instance().declarations()),
        result_{setup_of(blueprint, model_)} {
    result_.bound = model_.bound;
    result_.symmetry = team_.instance().uses_symmetry();
    if (blueprint.settings.coarse && !model_.has_coarse_form)
      throw InputError("under these options the model has no coarse form");
    select_properties();
  }

  Exploration run() {
    within_budget([&] {
      behaviour_ = vet(blueprint_);
      if (ranks_.size() > 1) require_one_identity();
      check();
    });
    result_.coarse |= blueprint_.settings.coarse;
    result_.ranks = ranks_.size();
    result_.exchanged_bytes = ranks_.sum(ranks_.bytes_sent());
    conclude();
    return result_;
  }

 private:
  void select_properties() {
    const std::vector<std::string>& named = options_.properties;
    for (const std::string& name : named)
      require_known("property", name, names_of(model_.properties));
    for (const int number : model_.property_order()) {
      const Property& property = model_.properties[number];
      const bool is_named = std::count(named.begin(), named.end(), property.name) != 0;
      if (named.empty() ? !property.applies : !is_named) continue;
      PropertyResult result{property};
      result.reason = reason_to_skip(property);
      result.skipped = !result.reason.empty();
      if (is_named && result.skipped) {
        throw InputError(fmt::format("{} cannot be judged: {}", property.name, result.reason));
      }
      numbers_.push_back(number);
      result_.properties.push_back(result);
    }
  }

  [[nodiscard]] std::string reason_to_skip(const Property& property) const {
    if (!property.applies) return "these options rule it out";
    if (blueprint_.settings.coarse && property.kind != PropertyKind::Always)
      return "the coarse form suits only `always` properties";
    if (property.kind != PropertyKind::Liveness) return "";
    if (options_.safety_only) return "--safety-only skips liveness";
    return model_.bound.empty() ? "" : "a bounded search checks safety only";
  }

  // Calls visit(number, result) for each property of the kind that is still to be decided.
  template <class Visit>
  void for_undecided(PropertyKind kind, const Visit& visit) {
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
      PropertyResult& result = result_.properties[i];
      if (result.kind == kind && result.verdict == Verdict::Unknown && !result.skipped) {
        visit(numbers_[i], result);
      }
    }
  }

  std::vector<int> undecided(PropertyKind kind) {
    std::vector<int> numbers;
    for_undecided(kind, [&](int number, PropertyResult&) { numbers.push_back(number); });
    return numbers;
  }

  void within_budget(const std::function<void()>& work) {
    if (const auto stop = stop_in([&] { ranks_.together(work); })) result_.stop = stop;
  }

  [[nodiscard]] Identity identity() const {
    std::vector<std::string> words{result_.model};
    const auto add_if = [&](bool wanted, const char* word) {
      if (wanted) words.emplace_back(word);
    };
    for (const OptionInfo& option : result_.options)
      words.push_back(fmt::format("--{} {}", option.name, option.value));
    for (const std::string& bug : result_.bugs) words.push_back("--bug " + bug);
    for (const std::string& name : std::set(options_.properties.begin(), options_.properties.end()))
      words.push_back("--property " + name);
    add_if(options_.safety_only, "--safety-only");
    add_if(options_.keep_going, "--keep-going");
    add_if(!blueprint_.reductions.symmetry, "--no-symmetry");
    add_if(!blueprint_.reductions.forgetting, "--no-forgetting");
    add_if(blueprint_.settings.coarse, "--coarse-form");
    add_if(!options_.coarsening, "--no-coarsening");
    if (ranks_.size() > 1) words.push_back(fmt::format("on {} ranks", ranks_.size()));
    return {fmt::to_string(fmt::join(words, " ")), behaviour_};
  }

  void require_one_identity() {
    const Identity own = identity();
    Packet ours{options_.checkpoint.folder.empty() ? 0U : 1U};
    put(ours, own.build + own.run);
    if (any(ranks_.gather(ours), [&](const Packet& theirs) { return theirs != ours; }))
      throw InputError(
          "the ranks differ; each needs the same build of the program, and the same arguments");
  }

  SearchPlan plan(const char* name, std::vector<int> watched, bool for_liveness) {
    SearchPlan plan{std::move(watched), options_.compression && !for_liveness};
    if (!options_.checkpoint.folder.empty())
      plan.checkpoint = std::make_unique<Checkpoint>(options_.checkpoint, name, identity(), ranks_);
    return plan;
  }

  // Liveness is judged without symmetry: renaming nodes along a loop would hide which of them is
  // treated unfairly.
  void check() {
    std::vector<int> watched = undecided(PropertyKind::Always);
    for (const int number : undecided(PropertyKind::Reachable)) watched.push_back(number);
    const bool liveness = !undecided(PropertyKind::Liveness).empty() && ranks_.size() == 1;
    for_undecided(PropertyKind::Liveness, [&](int /*number*/, PropertyResult& result) {
      if (!liveness)
        result.reason = "several ranks cannot decide liveness; add --safety-only, or use one";
    });
    const auto goes_on = [&] {
      return liveness && !result_.stop && (options_.keep_going || !any_is(Verdict::Violation));
    };
    {
      const bool serves_both = liveness && !result_.symmetry;
      Search search(team_, ranks_, plan("safety", watched, serves_both), progress_);
      check_safety(search, serves_both);
      if (goes_on() && serves_both) return check_liveness(team_, search);
    }
    if (!goes_on()) return;
    Team team(without_symmetry(blueprint_), budget_);
    Search search(team, ranks_, plan("liveness", {}, true), progress_);
    progress_.phase = "searching without symmetry, for liveness";
    while (!search.complete()) search.advance();
    check_liveness(team, search);
  }

  void check_liveness(Team& team, const Search& search) {
    progress_.phase = "checking liveness";
    result_.liveness_states = search.state_count();
    const StateGraph graph(team, search, undecided(PropertyKind::Liveness));
    std::size_t place = 0;
    for_undecided(PropertyKind::Liveness, [&](int number, PropertyResult& result) {
      if (const auto lasso = find_lasso(graph, search.states(), place++, budget_)) {
        tell(without_symmetry(blueprint_), *lasso, number, result);
      }
      result.verdict = result.trace ? Verdict::Violation : Verdict::Ok;
    });
  }

  void check_safety(Search& search, bool needs_all_states) {
    const std::vector<int> invariants = undecided(PropertyKind::Always);
    const std::vector<int> sought = undecided(PropertyKind::Reachable);
    const auto found = [&](int number) { return search.finding(number).has_value(); };
    const auto settled = [&] {
      const bool all_found = !needs_all_states && all(invariants, found) && all(sought, found);
      return search.complete() || (any(invariants, found) && (!options_.keep_going || all_found));
    };
    // True if no invariant is decided yet.
    const auto search_until = [&](const std::function<bool()>& enough) {
      while (!settled() && !enough()) {
        search.advance();
        retrace_violations(search);
      }
      return !search.complete() && !any(invariants, found);
    };
    std::optional<std::map<int, int>> by_chance;
    const auto reached = [&](int number) {
      return found(number) || (by_chance && by_chance->contains(number));
    };

    progress_.start("searching", "state");
    within_budget([&] {
      // Only the model itself can show that something is reachable.
      if (may_coarsen() && search_until([&] { return search.state_count() > kFewStates; })) {
        std::vector<int> unmet = sought;
        std::erase_if(unmet, found);
        by_chance = reach_by_chance(blueprint_, unmet, invariants, budget_);
        if (by_chance && search_until([&] { return all(sought, reached); }) &&
            coarse_form_settles(invariants))
          return;
      }
      search_until([] { return false; });
    });
    // A memory limit leaves enough to do this.
    if (result_.stop) within_budget([&] { retrace_violations(search); });
    if (!result_.coarse) record_counts(search);

    for_undecided(PropertyKind::Reachable, [&](int number, PropertyResult& result) {
      if (reached(number)) {
        result.verdict = Verdict::Ok;
        result.depth = found(number) ? search.finding(number)->depth : by_chance->at(number);
      } else if (result_.complete) {
        result.reason = "no run reaches it";
      }
    });
    for_undecided(PropertyKind::Always, [&](int number, PropertyResult& result) {
      if (found(number))
        result.reason = "it fails, but the search ended before it had retraced the run";
    });
    if (!result_.complete) return;
    audit(result_.coarse ? coarse_form_of(blueprint_) : blueprint_, budget_);
    for_undecided(PropertyKind::Always, [&](int number, PropertyResult& result) {
      if (!found(number)) result.verdict = Verdict::Ok;
    });
  }

  // At once, so that a later limit cannot lose them.
  void retrace_violations(Search& search) {
    for_undecided(PropertyKind::Always, [&](int number, PropertyResult& result) {
      if (!search.finding(number)) return;
      progress_.phase = "retracing";
      tell(blueprint_, {search.path_to(*search.finding(number))}, number, result);
      result.verdict = Verdict::Violation;
      progress_.phase = "searching";
    });
  }

  // A bug is there to be found, which the coarse form would only delay. A bounded search is there
  // to check the reductions.
  bool may_coarsen() {
    return options_.coarsening && model_.has_coarse_form && !blueprint_.settings.coarse &&
           result_.bugs.empty() && model_.bound.empty() &&
           undecided(PropertyKind::Liveness).empty();
  }

  // False if it violates an invariant, which proves nothing of the model itself.
  bool coarse_form_settles(const std::vector<int>& invariants) {
    Team team(coarse_form_of(blueprint_), budget_);
    if (names_of(team.instance().declarations().properties) != names_of(model_.properties))
      model_error("its coarse form declares other properties");
    vet(coarse_form_of(blueprint_));
    Search search(team, ranks_, plan("coarse", invariants, false), progress_);
    const auto found = [&](int number) { return search.finding(number).has_value(); };
    progress_.phase = "searching the coarse form";
    within_budget([&] {
      while (!search.complete() && !any(invariants, found)) search.advance();
    });
    progress_.phase = "searching";
    result_.coarse = result_.stop || !any(invariants, found);
    if (result_.coarse) record_counts(search);
    return result_.coarse;
  }

  void record_counts(Search& search) {
    result_.complete = !result_.stop && search.complete();
    result_.states = search.state_count();
    result_.depth = std::max(0, search.depth() - (search.complete() ? 1 : 0));
    result_.firings = search.firings();
    for (const auto& [action, fired] : result_.firings) result_.transitions += fired;
  }

  [[nodiscard]] bool any_is(Verdict verdict) const {
    return any(result_.properties,
               [&](const auto& result) { return !result.skipped && result.verdict == verdict; });
  }

  void conclude() {
    for (PropertyResult& result : result_.properties) {
      if (result.verdict != Verdict::Unknown || !result.reason.empty()) continue;
      result.reason = result_.stop ? fmt::format("the {} ended the search", name_of(*result_.stop))
                                   : "the search ended at a violation";
    }
    if (any_is(Verdict::Violation)) {
      result_.verdict = Verdict::Violation;
    } else if (any_is(Verdict::Ok) && !any_is(Verdict::Unknown) && !result_.stop) {
      result_.verdict = Verdict::Ok;
    }
    result_.seconds = budget_.seconds_used();
  }

  const Blueprint& blueprint_;
  const ExploreOptions& options_;
  const Budget& budget_;
  Ranks& ranks_;
  Progress& progress_;
  Team team_;
  const Declarations& model_;
  std::vector<int> numbers_;  // Of the properties in the result.
  Word behaviour_ = 0;
  Exploration result_;
};

}  // namespace

Setup setup_of(const Blueprint& blueprint, const Declarations& model) {
  return {blueprint.type.name,
          model.options,
          {blueprint.settings.bugs.begin(), blueprint.settings.bugs.end()}};
}

void validate(const Blueprint& blueprint, const ExploreOptions& options) {
  const Budget budget;
  Ranks alone;
  Progress progress;
  const Explorer explorer(blueprint, options, budget, alone, progress);
}

Exploration explore(const Blueprint& blueprint, const ExploreOptions& options, const Budget& budget,
                    Progress& progress) {
  Exploration result;
  Ranks ranks(options.transport);
  budget.with_threads([&] {
    ranks.together([&] { result = Explorer(blueprint, options, budget, ranks, progress).run(); });
  });
  return result;
}

}  // namespace tsafe
