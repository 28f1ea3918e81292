#include "tests/checker/explore/exploring.h"

namespace tsafe::test {
namespace {

using ::testing::HasSubstr;
using Peer = Node<"peer">;

struct Bits : Model {
  explicit Bits(int count) : peers(count) {
    always("true", "", [] { return true; });
  }
  void steps() override {
    for (const Peer p : peers) step("set", p, !bit[p], [&] { bit[p] = true; });
  }
  All<Peer> peers;
  Array<Peer, Var<bool>> bit{"bit", peers};
};

TEST(Symmetry, FiveBitsAreSixClasses) {
  EXPECT_EQ(explored(type_of<Bits>(5), {.reductions = kUnreduced}).states, 32);
  EXPECT_EQ(explored(type_of<Bits>(5)).states, 6);
}

TEST(Symmetry, DoesNotTryEveryPermutation) { EXPECT_EQ(explored(type_of<Bits>(100)).states, 101); }

// Refinement alone cannot tell the nodes of a regular graph apart.
struct Graphs : Model {
  explicit Graphs(int count, bool matchings) : peers(count), matchings(matchings) {
    always("true", "", [] { return true; });
  }
  void steps() override {
    for (const Peer a : peers) {
      for (const Peer b : peers) {
        step("link", a, a != b && (!matchings || (single(a) && single(b))),
             [&] { edge[a][b] = edge[b][a] = true; });
      }
    }
  }
  [[nodiscard]] bool single(Peer a) const {
    return !any(peers, [&](Peer b) { return edge[a][b].get(); });
  }
  All<Peer> peers;
  bool matchings;
  Array<Peer, Array<Peer, Var<bool>>> edge{"edge", peers, peers};
};

TEST(Symmetry, CountsTheUnlabelledGraphs) {
  EXPECT_EQ(explored(type_of<Graphs>(6, false)).states, 156);
  EXPECT_EQ(explored(type_of<Graphs>(7, false)).states, 1044);
}

TEST(Symmetry, PrunesBranchesThatAreRenamingsOfEachOther) {
  EXPECT_EQ(explored(type_of<Graphs>(14, true)).states, 8);
}

struct Pointers : Model {
  explicit Pointers(int count) : peers(count) {
    for (const Peer p : peers) next[p] = p;
    always("true", "", [] { return true; });
  }
  void steps() override {
    for (const Peer p : peers) step("point", p, true, [&] { next[p] = choose(peers); });
  }
  All<Peer> peers;
  Array<Peer, Var<Peer>> next{"next", peers, peers};
};

TEST(Symmetry, CountsTheUnlabelledMappingsWhereVariablesHoldNodes) {
  EXPECT_EQ(explored(type_of<Pointers>(7)).states, 343);
}

// Representatives keep reordering the peers, yet one and the same peer must climb.
struct Climb : Model {
  Climb() {
    always("low", "", [this] { return all(peers, [&](Peer p) { return height[p] < 6; }); });
  }
  void steps() override {
    for (const Peer p : peers) step("climb", p, height[p] < 6, [&] { height[p] += 1; });
  }
  All<Peer> peers{4};
  Array<Peer, Var<int>> height{"height", peers, Range{0, 6}};
};

TEST(Symmetry, ACounterexampleIsARunOfTheRealModel) {
  const Trace trace = *explored(type_of<Climb>()).properties[0].trace;
  ASSERT_EQ(trace.steps.size(), 6);
  for (const TraceStep& step : trace.steps) EXPECT_EQ(step.actor, trace.steps[0].actor);
}

struct Favourite : Bits {
  Favourite() : Bits(3) {}
  void steps() override {
    Bits::steps();
    step("note", "observer", bit[Peer(0)], [&] { noted = true; });
  }
  Var<bool> noted{"noted"};
};

TEST(Symmetry, AModelThatTellsNodesApartIsNotOk) {
  EXPECT_THAT(error_of([] { explored(type_of<Favourite>()); }), HasSubstr("tells interchangeable"));
}

}  // namespace
}  // namespace tsafe::test
