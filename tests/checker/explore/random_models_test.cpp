// The engine against a naive explorer that keeps plain vectors in a map and tries every renaming.
#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "tests/checker/explore/exploring.h"
#include "tests/effort.h"

namespace tsafe::test {
namespace {

// A rule is instantiated for nodes i and j of one kind, and k of another.
enum class Place {
  Global,
  OfI,
  OfJ,
  OfK,
  OfIJ,
  OfIK,
  PointerOfI,
  PointerOfK,
  GlobalPointer,
  Count
};
constexpr int kValues = 3;  // A pointer's are nobody, i and j.

struct Atom {
  Place place;
  int value;
  bool negated;  // As an effect: choose any value.
};
struct Rule {
  std::vector<Atom> guard;
  std::vector<Atom> effect;
};
struct Binding {
  int i, j, k;
};

struct Program {
  explicit Program(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](int n) { return static_cast<int>(random() % n); };
    nodes = 2 + below(3);
    others = 1 + below(3);
    padding = below(3) * 3;
    std::array<Place, 3> places{};
    for (Place& place : places) place = static_cast<Place>(below(static_cast<int>(Place::Count)));
    const auto atoms = [&](int count) {
      std::vector<Atom> list(count);
      for (Atom& atom : list) atom = {places[below(3)], below(kValues), below(3) == 0};
      return list;
    };
    rules.resize(2 + below(4));
    for (Rule& rule : rules) rule = {atoms(1 + below(2)), atoms(1 + below(2))};
    forbidden = atoms(3);
    for (int i = 0; i < nodes * nodes * others; ++i) {
      bindings.push_back({i % nodes, i / nodes % nodes, i / nodes / nodes});
    }
  }

  int nodes, others, padding;
  std::vector<Rule> rules;
  std::vector<Atom> forbidden;
  std::vector<Binding> bindings;
};

bool is_pointer(Place place) { return place >= Place::PointerOfI; }

int value_of(Place place, int value, Binding at) {
  return is_pointer(place) ? std::array{0, at.i + 1, at.j + 1}[value] : value;
}

template <class Get>
bool matches(const std::vector<Atom>& atoms, Binding at, const Get& get) {
  return all(atoms, [&](Atom atom) {
    return (get(atom.place, at) == value_of(atom.place, atom.value, at)) != atom.negated;
  });
}

class RandomModel : public Model {
  using A = Node<"a">;
  using B = Node<"b">;

 public:
  explicit RandomModel(Program program) : program_(std::move(program)) {
    always("allowed", "", [this] {
      return !any(program_.bindings, [&](Binding at) { return holds(program_.forbidden, at); });
    });
  }

  void steps() override {
    for (const Rule& rule : program_.rules) {
      for (const Binding at : program_.bindings) {
        step("rule", A(at.i), holds(rule.guard, at), [&] {
          for (const Atom atom : rule.effect) {
            const int value = value_of(atom.place, atom.negated ? choose(kValues) : atom.value, at);
            if (is_pointer(atom.place)) {
              pointer(atom.place, at) = A(value - 1);
            } else {
              number(atom.place, at) = value;
            }
          }
        });
      }
    }
  }

 private:
  bool holds(const std::vector<Atom>& atoms, Binding binding) {
    return matches(atoms, binding, [&](Place place, Binding at) {
      return is_pointer(place) ? raw_index(pointer(place, at).get()) + 1 : number(place, at).get();
    });
  }
  Var<A>& pointer(Place place, Binding at) {
    if (place == Place::GlobalPointer) return leader_;
    return place == Place::PointerOfI ? next_[A(at.i)] : owner_[B(at.k)];
  }
  Var<int>& number(Place place, Binding at) {
    if (place == Place::Global) return global_;
    if (place == Place::OfK) return of_b_[B(at.k)];
    if (place == Place::OfIJ) return pair_[A(at.i)][A(at.j)];
    if (place == Place::OfIK) return cross_[A(at.i)][B(at.k)];
    return of_a_[A(place == Place::OfI ? at.i : at.j)];
  }

  const Program program_;
  All<A> as_{program_.nodes};
  All<B> bs_{program_.others};
  Range range_{0, kValues - 1};
  // In the order of Naive::slot.
  Var<int> global_{"global", range_};
  Array<A, Var<int>> of_a_{"a", as_, range_};
  Array<B, Var<int>> of_b_{"b", bs_, range_};
  Array<A, Array<A, Var<int>>> pair_{"pair", as_, as_, range_};
  Array<A, Array<B, Var<int>>> cross_{"cross", as_, bs_, range_};
  Array<A, Var<A>> next_{"next", as_, as_};
  Array<B, Var<A>> owner_{"owner", bs_, as_};
  Var<A> leader_{"leader", as_};
  Array<int, Var<int>> padding_{"padding", All<int>(program_.padding), Range{0, 1 << 29}};
};

struct Naive {
  using Values = std::vector<int>;
  static constexpr std::size_t kMostStates = 3000;

  explicit Naive(const Program& program) : program(program), n(program.nodes), m(program.others) {
    std::vector<Values> queue{initial()};
    depths[queue[0]] = 0;
    for (std::size_t i = 0; i < queue.size() && !too_large(); ++i) {
      const Values state = queue[i];
      if (violation_depth < 0 && violates(state)) violation_depth = depths[state];
      for (const Values& next : successors(state)) {
        ++transitions;
        if (depths.emplace(next, depths[state] + 1).second) queue.push_back(next);
      }
    }
  }

  [[nodiscard]] bool too_large() const { return depths.size() > kMostStates; }
  [[nodiscard]] Values initial() const { return Values(slot(Place::GlobalPointer, {}) + 1); }

  [[nodiscard]] int slot(Place place, Binding at) const {
    const int cross = 1 + n + m + n * n;
    const int next = cross + n * m;
    return std::array{0,
                      1 + at.i,
                      1 + at.j,
                      1 + n + at.k,
                      1 + n + m + at.i * n + at.j,
                      cross + at.i * m + at.k,
                      next + at.i,
                      next + n + at.k,
                      next + n + m}[static_cast<int>(place)];
  }

  [[nodiscard]] bool holds(const std::vector<Atom>& atoms, Binding binding,
                           const Values& state) const {
    return matches(atoms, binding, [&](Place place, Binding at) { return state[slot(place, at)]; });
  }
  [[nodiscard]] bool violates(const Values& state) const {
    return any(program.bindings, [&](Binding at) { return holds(program.forbidden, at, state); });
  }

  [[nodiscard]] std::vector<Values> outcomes(const Rule& rule, Binding at,
                                             const Values& state) const {
    std::vector<Values> states{state};
    for (const Atom atom : rule.effect) {
      for (Values next : std::exchange(states, {})) {
        for (int value = 0; value < kValues; ++value) {
          next[slot(atom.place, at)] = value_of(atom.place, value, at);
          if (atom.negated || value == atom.value) states.push_back(next);
        }
      }
    }
    return states;
  }

  [[nodiscard]] std::vector<Values> successors(const Values& state) const {
    std::vector<Values> states;
    for (const Rule& rule : program.rules) {
      for (const Binding at : program.bindings) {
        if (!holds(rule.guard, at, state)) continue;
        for (const Values& next : outcomes(rule, at, state)) states.push_back(next);
      }
    }
    return states;
  }

  [[nodiscard]] Values renamed(const Values& state, const Values& a, const Values& b) const {
    Values image = state;
    for (const Binding at : program.bindings) {
      for (int number = 0; number < static_cast<int>(Place::Count); ++number) {
        const auto place = static_cast<Place>(number);
        const int value = state[slot(place, at)];
        image[slot(place, {a[at.i], a[at.j], b[at.k]})] =
            is_pointer(place) && value != 0 ? a[value - 1] + 1 : value;
      }
    }
    return image;
  }

  [[nodiscard]] std::size_t classes() const {
    std::set<Values> covered;
    std::size_t count = 0;
    Values a(n);
    Values b(m);
    std::iota(a.begin(), a.end(), 0);
    std::iota(b.begin(), b.end(), 0);
    for (const auto& [state, depth] : depths) {
      if (covered.contains(state)) continue;
      ++count;
      do {
        do {
          covered.insert(renamed(state, a, b));
        } while (std::next_permutation(b.begin(), b.end()));
      } while (std::next_permutation(a.begin(), a.end()));
    }
    return count;
  }

  const Program& program;
  int n, m;
  std::map<Values, int> depths;
  std::uint64_t transitions = 0;
  int violation_depth = -1;
};

void expect_real_run(const Trace& trace, const Naive& naive, const ModelType& type) {
  const std::vector<std::string> names = names_of(Instance({type}).declarations().variables);
  Naive::Values state = naive.initial();
  for (const TraceStep& step : trace.steps) {
    const std::vector<Naive::Values> allowed = naive.successors(state);
    for (const Change& change : step.changes) {
      state.at(std::find(names.begin(), names.end(), change.variable) - names.begin()) =
          change.after == "nobody" ? 0 : change.after.back() - '0';
    }
    ASSERT_NE(std::find(allowed.begin(), allowed.end(), state), allowed.end());
  }
  EXPECT_TRUE(naive.violates(state));
  EXPECT_EQ(std::ssize(trace.steps), naive.violation_depth);
}

// Makes the search go on past a violation.
struct Unending : RandomModel {
  explicit Unending(const Program& program) : RandomModel(program) {
    always("true", "", [] { return true; });
  }
};

TEST(RandomModels, AgreeWithANaiveExplorerOnAnyNumberOfThreads) {
  int violated = 0;
  int clean = 0;
  int large = 0;
  for (int seed = 0; seed < scaled(400); ++seed) {
    SCOPED_TRACE(seed);
    const Program program(seed);
    const Naive naive(program);
    if (naive.too_large()) continue;
    ++(naive.violation_depth >= 0 ? violated : clean);
    large += naive.depths.size() > 500 ? 1 : 0;
    const std::size_t classes = naive.classes();
    const ModelType type = type_of<Unending>(program);

    for (const bool symmetry : {false, true}) {
      How how{.reductions = {.symmetry = symmetry}, .options = {.keep_going = true}};
      std::optional<Trace> first_trace;
      for (const int threads : {1, 2, 8}) {
        how.limits.threads = threads;
        const Exploration result = explored(type, how);
        ASSERT_EQ(result.states, symmetry ? classes : naive.depths.size());
        ASSERT_TRUE(symmetry || result.transitions == naive.transitions);
        const std::optional<Trace>& trace = property(result, "allowed").trace;
        ASSERT_EQ(trace.has_value(), naive.violation_depth >= 0);
        ASSERT_EQ(result.verdict, trace ? Verdict::Violation : Verdict::Ok);
        if (threads == 1) first_trace = trace;
        ASSERT_EQ(trace, first_trace);
      }
      if (first_trace) expect_real_run(*first_trace, naive, type);

      how.limits.threads = 2;
      const Exploration usual = explored(type, how);
      how.options.compression = seed % 2 == 0;
      if (naive.depths.size() < 30) continue;
      for (auto& result : explored_on(1 + seed % 3, type, how)) expect_same(result.get(), usual);
    }
  }
  EXPECT_GT(violated, scaled(30));
  EXPECT_GT(clean, scaled(50));
  EXPECT_GT(large, scaled(10));
}

// Dead ends make it large enough to be coarsened. Its coarse form lacks them, and has more rules.
struct Coarsenable : RandomModel {
  Coarsenable(const Program& program, const Program& wider)
      : RandomModel(coarsened() ? wider : program) {}
  void steps() override {
    step("stray", "anyone", !coarse && stage == 0, [&] { stage = 2 + choose(21'000); });
    step("start", "anyone", stage == 0, [&] { stage = 1; });
    if (stage == 1) RandomModel::steps();
  }
  bool coarse = coarsened();
  Var<int> stage{"stage", Range{0, 21'001}};
};

TEST(RandomModels, OnlyAPassOfTheCoarseFormCounts) {
  int passes = 0;
  int false_alarms = 0;
  int violations = 0;
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const Program program(seed);
    Program wider = program;
    wider.rules.push_back({program.rules[0].guard, program.forbidden});
    if (Naive(wider).too_large()) continue;
    const ModelType type = type_of<Coarsenable>(program, wider);
    const How how{.reductions = {.symmetry = false}};
    const Exploration result = explored(type, how);
    const Exploration real =
        explored(type, {.reductions = how.reductions, .options = {.coarsening = false}});
    ASSERT_EQ(result.verdict, real.verdict);
    if (!result.coarse) expect_same(result, real);
    ++(result.coarse ? passes : real.verdict == Verdict::Ok ? false_alarms : violations);
  }
  EXPECT_GT(std::min({passes, false_alarms, violations}), 5);
}

}  // namespace
}  // namespace tsafe::test
