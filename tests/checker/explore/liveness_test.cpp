#include <random>
#include <set>

#include "tests/checker/explore/exploring.h"
#include "tests/effort.h"

namespace tsafe::test {
namespace {

using Player = Id<"player", Naming::FromZero>;
using Vertices = unsigned;  // A bit for each.

constexpr int kUnfair = -1;

struct Edge {
  int from, to;
  int player = 0;
};

bool has(Vertices set, int vertex) { return (set >> vertex & 1) != 0; }

struct Graph {
  std::vector<Edge> edges;
  Vertices goal = 0;
  std::optional<Vertices> trigger;

  [[nodiscard]] bool can_move(int player, int vertex) const {
    return any(edges,
               [&](Edge e) { return e.player == player && e.from == vertex && e.to != vertex; });
  }
  [[nodiscard]] Vertices closure(Vertices set, Vertices within) const {
    for (std::size_t round = 0; round < edges.size(); ++round) {
      for (const Edge e : edges) set |= has(set, e.from) && has(within, e.to) ? 1U << e.to : 0;
    }
    return set;
  }
};

constexpr int kVertices = 8;
constexpr int kPlayers = 3;

struct Walk : Model {
  explicit Walk(const Graph& graph) : edges(graph.edges) {
    const auto among = [this](Vertices set) { return [=, this] { return has(set, at); }; };
    graph.trigger ? leads_to("goal", "", among(*graph.trigger), among(graph.goal))
                  : eventually("goal", "", among(graph.goal));
  }
  void steps() override {
    for (const Edge e : edges) {
      if (e.player == kUnfair) {
        may("slip", "chance", at == e.from, [&] { at = e.to; });
      } else {
        step("move", Player(e.player), at == e.from, [&] { at = e.to; });
      }
    }
  }
  std::vector<Edge> edges;
  Var<int> at{"at", Range{0, kVertices - 1}};
};

// From the definition: tries every set of vertices as those that a run visits for ever.
bool naive_fails(const Graph& graph) {
  const Vertices triggered = graph.trigger ? graph.closure(1, ~0U) & *graph.trigger : 1;
  const Vertices owing = graph.closure(triggered & ~graph.goal, ~graph.goal);
  const All<int> vertices(kVertices);
  for (Vertices set = 1; set < 1U << kVertices; ++set) {
    if ((set & ~owing) != 0) continue;
    if (any(vertices, [&](int v) { return has(set, v) && graph.closure(1U << v, set) != set; }))
      continue;
    const bool fair = all(All<int>(kPlayers), [&](int player) {
      return any(vertices, [&](int v) { return has(set, v) && !graph.can_move(player, v); }) ||
             any(graph.edges, [&](Edge e) {
               return e.player == player && e.from != e.to && has(set, e.from) && has(set, e.to);
             });
    });
    if (fair) return true;
  }
  return false;
}

void expect_fair_failing_run(const Graph& graph, const Trace& trace) {
  std::vector<int> path{0};
  std::set<int> served;
  bool owed = !has(graph.goal, 0) && has(graph.trigger.value_or(1), 0);
  for (const TraceStep& step : trace.steps) {
    const Edge taken{path.back(), std::stoi(step.changes.at(0).after),
                     step.actor == "chance" ? kUnfair : step.actor.back() - '0'};
    ASSERT_TRUE(any(graph.edges, [&](Edge e) {
      return e.from == taken.from && e.to == taken.to && e.player == taken.player;
    }));
    if (path.size() > *trace.loop_start) served.insert(taken.player);
    owed = !has(graph.goal, taken.to) && (owed || has(graph.trigger.value_or(0), taken.to));
    path.push_back(taken.to);
  }
  const std::span loop = std::span(path).subspan(*trace.loop_start);
  EXPECT_TRUE(owed);
  EXPECT_EQ(loop.front(), loop.back());
  EXPECT_FALSE(any(loop, [&](int v) { return has(graph.goal, v); }));
  for (int player = 0; player < kPlayers; ++player) {
    EXPECT_TRUE(served.contains(player) ||
                any(loop, [&](int v) { return !graph.can_move(player, v); }));
  }
}

TEST(Liveness, AgreesWithTheDefinitionOnRandomGraphs) {
  int holding = 0;
  int stuck = 0;
  int looping = 0;
  for (int seed = 0; seed < scaled(4000); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int size = 2 + static_cast<int>(random() % (kVertices - 1));
    const auto below = [&](int n) { return static_cast<int>(random() % n); };
    Graph graph{.goal = 1U << (1 + below(size - 1)) | 1U << below(3 * size)};
    for (int i = size * (1 + below(4)); i > 0; --i) {
      graph.edges.push_back({below(size), below(size), below(kPlayers + 1) - 1});
    }
    if (seed % 2 == 0) graph.trigger = random();

    const Exploration result = explored(type_of<Walk>(graph), {.limits = {.threads = 1}});
    ASSERT_EQ(result.verdict, naive_fails(graph) ? Verdict::Violation : Verdict::Ok);
    const std::optional<Trace>& trace = result.properties[0].trace;
    ++(!trace ? holding : trace->loop_start == trace->steps.size() ? stuck : looping);
    if (trace) expect_fair_failing_run(graph, *trace);
  }
  EXPECT_GT(std::min({holding, stuck, looping}), scaled(300));
}

Verdict verdict_of(const std::vector<Edge>& edges, int goal) {
  return explored(type_of<Walk>(Graph{edges, 1U << goal})).verdict;
}

TEST(Liveness, FindsACycleADeadEndAndOneArmOfADiamond) {
  EXPECT_EQ(verdict_of({{0, 1}, {1, 0}, {1, 2}}, 2), Verdict::Violation);
  EXPECT_EQ(verdict_of({{0, 1}, {0, 2}}, 2), Verdict::Violation);
  for (const int arm : {1, 2})
    EXPECT_EQ(verdict_of({{0, 1}, {0, 2}, {1, 3}, {2, 3}}, arm), Verdict::Violation);
  EXPECT_EQ(verdict_of({{0, 1}, {0, 2}, {1, 3}, {2, 3}}, 3), Verdict::Ok);
}

TEST(Liveness, WithoutFairnessARunMayStutter) {
  EXPECT_EQ(verdict_of({{0, 1, kUnfair}}, 1), Verdict::Violation);
  EXPECT_EQ(verdict_of({{0, 0}, {0, 1}}, 1), Verdict::Ok);
}

TEST(Liveness, JudgesFairnessByAComponentsEdges) {
  // Player 1 can move throughout the loop, but only out of it.
  EXPECT_EQ(verdict_of({{0, 1}, {1, 0}, {0, 2, 1}, {1, 2, 1}}, 2), Verdict::Ok);
  EXPECT_EQ(verdict_of({{0, 1}, {1, 0}, {0, 2, 1}, {1, 2, 1}, {0, 1, 1}}, 2), Verdict::Violation);
  EXPECT_EQ(verdict_of({{0, 1}, {1, 0}, {0, 2, 1}}, 2), Verdict::Violation);
}

// The token goes round for ever, which among representatives looks like standing still. Whoever
// holds it can finish, but nobody can do so without a break.
struct Token : Model {
  using Peer = Node<"peer">;
  Token() {
    eventually("done", "", [this] { return done.get(); });
  }
  void steps() override {
    for (const Peer p : peers) {
      step("take", p, holder != p, [&] { holder = p; });
      step("finish", p, holder == p, [&] { done = true; });
    }
  }
  All<Peer> peers{3};
  Var<Peer> holder{"holder", peers};
  Var<bool> done{"done"};
};

TEST(Liveness, SymmetryDoesNotHideALoop) {
  const Exploration result = explored(type_of<Token>());
  EXPECT_TRUE(result.symmetry);
  ASSERT_EQ(result.verdict, Verdict::Violation);
  EXPECT_LT(result.properties[0].trace->loop_start, result.properties[0].trace->steps.size());
}

TEST(Liveness, IsNeverSkippedInSilence) {
  const Exploration result = explored(type_of<Token>(), {.options = {.safety_only = true}});
  EXPECT_EQ(result.verdict, Verdict::Unknown);
  EXPECT_TRUE(result.properties[0].skipped);
  EXPECT_THAT(result.properties[0].reason, ::testing::HasSubstr("--safety-only"));
}

// A long way to one large component, which is fair only if `escapes` is off.
struct Torus : Model {
  explicit Torus(bool escapes) : escapes(escapes) {
    eventually("out", "", [this] { return out.get(); });
  }
  void steps() override {
    const bool circling = depth == 3;
    step("descend", "clock", !circling, [&] { depth += 1; });
    for (const Player p : at.ids()) step("turn", p, circling, [&] { at[p] = (at[p] + 1) % 30; });
    step("leave", "clock", circling && (escapes || at[Player(0)] != 17), [&] { out = true; });
  }
  bool escapes;
  Var<int> depth{"depth", Range{0, 3}};
  Array<Player, Var<int>> at{"at", All<Player>(3), Range{0, 29}};
  Var<bool> out{"out"};
};

TEST(Liveness, DoesNotDependOnThreads) {
  const Exploration alone = explored(type_of<Torus>(false), {.limits = {.threads = 1}});
  ASSERT_EQ(alone.properties[0].trace->loop_start, 3);
  for (const int threads : {2, 8}) {
    const How how{.limits = {.threads = threads}};
    EXPECT_EQ(explored(type_of<Torus>(false), how).properties[0].trace, alone.properties[0].trace);
    EXPECT_EQ(explored(type_of<Torus>(true), how).verdict, Verdict::Ok);
  }
}

}  // namespace
}  // namespace tsafe::test
