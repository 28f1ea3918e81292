// No reduction may change a verdict, or what the clients can see.
#include <map>
#include <random>
#include <regex>
#include <set>

#include "checker/explore/audit.h"
#include "cli/suite.h"
#include "models/catalogue.h"
#include "tests/checker/explore/exploring.h"

namespace tsafe::test {
namespace {

using Sight = std::vector<std::string>;

std::set<State> states_of(Instance& instance) {
  std::set<State> seen{instance.representative(instance.initial_state())};
  for (std::vector<State> queue{*seen.begin()}; !queue.empty();) {
    const State state = queue.back();
    queue.pop_back();
    for (const State& next : instance.successors(state)) {
      if (seen.insert(next).second) queue.push_back(next);
    }
  }
  return seen;
}

// Every combination of what clients asked and got, with the order of their timestamps.
std::set<Sight> sights(const Blueprint& blueprint, bool first_writer_picks_shard_0 = false) {
  Instance instance(blueprint);
  const auto& variables = instance.declarations().variables;
  std::map<std::string, std::size_t> place;
  for (std::size_t i = 0; i < variables.size(); ++i) place[variables[i].name] = i;

  const auto sight_of = [&](const State& state) {
    const auto code = [&](const std::string& name) {
      return variables[place.at(name)].field.get(state.data());
    };
    Sight sight;
    std::map<std::uint32_t, std::string> by_time{{0, "origin"}};
    for (const auto& [name, i] : place) {
      const std::string client = name.substr(0, name.find('.'));
      const bool reader = client.starts_with("reader");
      if (!reader && !client.starts_with("writer")) continue;
      if (!reader && code(client + ".timestamp") == 0) continue;
      if (name.ends_with(".timestamp")) {
        by_time[code(name)] += client;
      } else if (name.ends_with(".reads")) {
        sight.push_back(sentence("{}{}", name, code(name) & ~code(client + ".unread")));
      } else if (!name.ends_with(".unread")) {
        sight.push_back(name + std::to_string(code(name)));
      }
    }
    for (const auto& [time, clients] : by_time) sight.push_back(clients);
    return sight;
  };

  std::set<Sight> found;
  const Variable& coordinator = variables[place.at("mail[1].request.coordinator")];
  for (const State& state : states_of(instance)) {
    if (!first_writer_picks_shard_0 || coordinator.field.get(state.data()) <= 1)
      found.insert(sight_of(state));
  }
  return found;
}

// Every combination of the values of the variables whose names match.
std::set<std::vector<std::uint32_t>> views(const Blueprint& blueprint, const char* pattern) {
  Instance instance(blueprint);
  std::vector<Field> fields;
  for (const Variable& variable : instance.declarations().variables) {
    if (std::regex_search(variable.name, std::regex(pattern))) fields.push_back(variable.field);
  }
  std::set<std::vector<std::uint32_t>> found;
  std::vector<std::uint32_t> view(fields.size());
  for (const State& state : states_of(instance)) {
    std::ranges::transform(fields, view.begin(),
                           [&](Field field) { return field.get(state.data()); });
    found.insert(view);
  }
  return found;
}

using Options = std::map<std::string, std::string>;

TEST(Spanner, ClientsSeeTheSameWithAndWithoutReductions) {
  for (Options options : std::vector<Options>{
           {{"shards", "1"}, {"stale-reads", "true"}},
           {{"shards", "1"}, {"keys", "2"}, {"replicas", "3"}, {"access", "blind"}},
           {{"shards", "1"}, {"writers", "2"}, {"crashes", "0"}},
           {{"shards", "1"}, {"writers", "2"}, {"access", "blind"}},
           {{"shards", "1"}, {"readers", "2"}, {"crashes", "0"}},
           {{"replicas", "1"}, {"crashes", "0"}, {"access", "blind"}}}) {
    SCOPED_TRACE(::testing::PrintToString(options));
    const std::set<Sight> reduced = sights({spanner(), {options}, {.symmetry = false}});
    EXPECT_GT(reduced.size(), 20);
    options["unreduced"] = "true";
    EXPECT_EQ(sights({spanner(), {options}, kUnreduced}), reduced);
  }
}

TEST(Spanner, ClientsSeeTheSameOnBothClocks) {
  Options options{{"shards", "1"}, {"writers", "2"}, {"crashes", "0"}, {"access", "blind"}};
  const std::set<Sight> unbounded = sights({spanner(), {options}});
  options.insert({{"epsilon", "4"}, {"horizon", "6"}});
  EXPECT_EQ(sights({spanner(), {options}}), unbounded);
}

// A reduction that suits the correct protocol can still hide what a bug does to another property.
TEST(Spanner, NoReductionChangesAnyVerdictUnderAnyBug) {
  std::vector<std::set<std::string>> bug_sets{{"no-heartbeat", "read-at-earliest"},
                                              {"literal-min", "read-at-earliest"}};
  const Instance defaults({spanner()});
  for (const BugInfo& bug : defaults.declarations().bugs) bug_sets.push_back({bug.name});
  for (const std::set<std::string>& bugs : bug_sets) {
    How how{.settings = {{{"shards", "1"}}, bugs}, .options = {.keep_going = true}};
    const Exploration reduced = explored(spanner(), how);
    how.settings.options["unreduced"] = "true";
    how.reductions = kUnreduced;
    for (const PropertyResult& real : explored(spanner(), how).properties) {
      EXPECT_EQ(property(reduced, real.name).verdict, real.verdict)
          << *bugs.begin() << " " << real.name;
    }
  }
}

TEST(CoarseForm, ClientsSeeInItAllThatTheySeeInTheModel) {
  for (const ModelType& type : {spanner(), tso()}) {
    for (const Options& options :
         std::vector<Options>{{{"shards", "1"}, {"stale-reads", "true"}, {"crashes", "2"}},
                              {{"shards", "1"},
                               {"keys", "2"},
                               {"replicas", "3"},
                               {"kills", "1"},
                               {"access", "blind"}},
                              {{"shards", "1"}, {"writers", "2"}},
                              {{"shards", "1"}, {"readers", "2"}},
                              {{"writers", "2"}, {"readers", "0"}, {"access", "blind"}},
                              {{"partitions", "1"}, {"access", "blind"}}}) {
      SCOPED_TRACE(type.name + ::testing::PrintToString(options));
      const std::set<Sight> real = sights({type, {options}, {.symmetry = false}}, true);
      const std::set<Sight> coarse = sights({type, {options, {}, true}, kUnreduced});
      EXPECT_GT(real.size(), 10);
      EXPECT_TRUE(std::ranges::includes(coarse, real));
    }
  }
}

TEST(CoarseForm, ReachesEveryLogThatTheModelDoes) {
  for (const auto& [type, options, pattern] :
       std::vector<std::tuple<ModelType, Options, const char*>>{
           {two_phase_commit(),
            {{"replicas", "3"}, {"crashes", "1"}},
            R"(log|locks|\.commit|\.abort)"},
           {two_phase_commit(),
            {{"replicas", "4"}, {"participants", "1"}, {"transactions", "2"}, {"kills", "1"}},
            "log|locks"},
           {spanner(),
            {{"keys", "3"}, {"readers", "0"}, {"access", "blind"}},
            R"(shard\[1\]\.log.*entry)"}}) {
    const auto real = views({type, {options}, {.symmetry = false}}, pattern);
    EXPECT_GT(real.size(), 4);
    EXPECT_TRUE(
        std::ranges::includes(views({type, {options, {}, true}, kUnreduced}, pattern), real))
        << pattern;
  }
}

// The bugs stand in for faults that the correct protocol might have at larger sizes.
TEST(CoarseForm, ViolatesWhatTheModelViolatesUnderEveryBug) {
  int violations = 0;
  for (const auto& [type, options] : std::vector<std::pair<ModelType, Options>>{
           {spanner(), {{"access", "blind"}}},
           {spanner(), {{"shards", "1"}, {"writers", "2"}, {"crashes", "0"}}},
           {spanner(), {{"shards", "1"}, {"writers", "2"}, {"readers", "0"}}},
           {spanner(), {{"shards", "1"}, {"readers", "2"}, {"crashes", "0"}}},
           {tso(), {{"replicas", "3"}, {"kills", "1"}, {"access", "blind"}}},
           {tso(), {{"shards", "1"}, {"writers", "2"}}},
           {two_phase_commit(), {{"replicas", "3"}, {"crashes", "1"}, {"kills", "1"}}},
           {two_phase_commit(),
            {{"replicas", "3"}, {"participants", "1"}, {"transactions", "2"}, {"crashes", "2"}}}}) {
    const Instance defaults({type});
    for (const BugInfo& bug : defaults.declarations().bugs) {
      How how{.settings = {options, {bug.name}},
              .options = {.safety_only = true, .keep_going = true}};
      SCOPED_TRACE(type.name + ::testing::PrintToString(options) + bug.name);
      const Exploration real = explored(type, how);
      how.settings.coarse = true;
      for (const PropertyResult& coarse : explored(type, how).properties) {
        if (coarse.kind != PropertyKind::Always) continue;
        violations += coarse.trace ? 1 : 0;
        EXPECT_EQ(coarse.verdict, property(real, coarse.name).verdict) << coarse.name;
      }
    }
  }
  EXPECT_GT(violations, 60);
}

TEST(CoarseForm, ForgetsOnlyWhatIsDeadAtAnySize) {
  std::mt19937 random(1);
  const auto between = [&](int least, int most) {
    return std::to_string(least + random() % (most - least + 1));
  };
  for (int round = 0; round < 150; ++round) {
    const Options options{{"replicas", between(1, 4)},
                          {"crashes", between(0, 3)},
                          {"kills", between(0, 1)},
                          {"partitions", between(0, 1)},
                          {"shards", between(1, 3)},
                          {"keys", between(1, 3)},
                          {"writers", between(1, 3)},
                          {"readers", between(0, 2)},
                          {"access", round % 2 == 0 ? "blind" : "any"},
                          {"stale-reads", round % 5 == 0 ? "true" : "false"}};
    EXPECT_NO_THROW(audit({round % 3 == 0 ? tso() : spanner(), {options, {}, true}}, Budget()))
        << ::testing::PrintToString(options);
  }
}

TEST(Tso, HasRoomForTheTimestampsOfLostDecisions) {
  const How how{.settings = {{{"readers", "0"}, {"crashes", "3"}}, {"unlogged-decision"}},
                .options = {.keep_going = true}};
  EXPECT_TRUE(explored(tso(), how).complete);
}

// Runs the rows of models/claims.toml again, each changed in some way. The large ones are left out.
void recheck_claims(const std::function<bool(cli::ExploreModel&)>& change, int least) {
  int checked = 0;
  for (const cli::Case& claim :
       cli::read_suite(TSAFE_SOURCE_DIR "/models/claims.toml", {built_in_models()})) {
    SCOPED_TRACE(claim.name);
    auto command = std::get<cli::ExploreModel>(claim.request.command);
    const Budget budget;
    Progress progress;
    Blueprint correct = command.blueprint;
    correct.settings.bugs.clear();
    if (explore(correct, command.options, budget, progress).states > 9000) continue;
    const Exploration before = explore(command.blueprint, command.options, budget, progress);
    if (!change(command)) continue;
    const Exploration after = explore(command.blueprint, command.options, budget, progress);
    EXPECT_EQ(after.verdict, before.verdict);
    for (const std::string& name : claim.violates) EXPECT_TRUE(property(after, name).trace) << name;
    ++checked;
  }
  EXPECT_GE(checked, least);
}

bool is_store(const cli::ExploreModel& command) {
  return command.blueprint.type.name == "spanner" || command.blueprint.type.name == "tso";
}

TEST(Claims, HoldWithoutAnyReduction) {
  recheck_claims(
      [](cli::ExploreModel& command) {
        command.blueprint.reductions = kUnreduced;
        if (is_store(command)) command.blueprint.settings.options["unreduced"] = "true";
        return command.blueprint.settings.options.count("participants") == 0;
      },
      45);
}

TEST(Claims, OfSafetyHoldOnTheIntegerClock) {
  recheck_claims(
      [](cli::ExploreModel& command) {
        command.blueprint.settings.options.insert({{"epsilon", "2"}, {"horizon", "3"}});
        const auto& named = command.options.properties;
        return command.blueprint.type.name == "spanner" &&
               (named.empty() || named[0] != "reads-finish");
      },
      25);
}

TEST(Spanner, TheLargestSafetyBugShowsOnTheIntegerClockToo) {
  const Settings settings{{{"keys", "3"},
                           {"writers", "2"},
                           {"replicas", "1"},
                           {"crashes", "0"},
                           {"access", "blind"},
                           {"epsilon", "0"},
                           {"horizon", "3"}},
                          {"highest-commit"}};
  const Exploration result = explored(spanner(), {settings});
  EXPECT_EQ(property(result, "snapshot-read").verdict, Verdict::Violation);
}

}  // namespace
}  // namespace tsafe::test
