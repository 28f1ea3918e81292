#include "checker/explore/conform.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <deque>
#include <queue>

#include "checker/explore/event_match.h"
#include "checker/explore/narrator.h"
#include "checker/explore/path.h"
#include "checker/explore/sampler.h"

namespace tsafe {
namespace {

constexpr std::size_t kGrantBytes = 16 << 20;
constexpr std::size_t kBytesPerNode = 300;
constexpr std::size_t kPlainTurns = 5000;
constexpr int kRunsForNames = 200;
constexpr int kStepsForNames = 300;

// Best first, over a state and the number of events explained.
class Explainer {
 public:
  struct Node {
    State state;
    std::size_t explained = 0;
    bool violated = false;  // Here or before.
    std::size_t unlogged = 0;
    std::size_t mishaps = 0;  // Unlogged faults and time-outs.
    const Node* parent = nullptr;
    std::optional<Turn> turn;
    bool expanded = false;
  };

  Explainer(Walker& walker, const TraceFile& file, const std::vector<TraceStep>& events,
            const Budget& budget)
      : walker_(walker),
        file_(file),
        size_(events.size()),
        budget_(budget),
        matcher_(walker.instance(), events, file.complete),
        invariants_(walker.invariants()) {
    add({walker.instance().initial_state()});
    furthest = &nodes.front();
  }

  void search() {
    for (std::size_t turn = 0; !open_[0].empty(); ++turn) {
      budget_.check();
      // The second queue takes no part while the first can find a plain explanation quickly.
      Queue& queue = open_[turn > kPlainTurns && !open_[1].empty() ? turn % 2 : 0];
      Node* const node = queue.top().second;
      queue.pop();
      if (std::exchange(node->expanded, true)) continue;
      if (node->explained > furthest->explained) {
        furthest = node;
        allowed.clear();
      }
      if (node->explained == size_) return;
      expand(*node);
    }
  }

  std::deque<Node> nodes;
  const Node* furthest;
  std::set<std::string> allowed;

 private:
  struct Same {
    static auto key(const Node* node) {
      return std::tie(node->state, node->explained, node->violated);
    }
    std::size_t operator()(const Node* node) const { return absl::HashOf(key(node)); }
    bool operator()(const Node* a, const Node* b) const { return key(a) == key(b); }
  };
  // A run that keeps the properties comes first, then one that has got far. Then one queue prefers
  // few unlogged steps, and the other presses on with few mishaps.
  using Rank = std::tuple<bool, std::size_t, std::size_t, std::size_t>;
  using Entry = std::pair<Rank, Node*>;
  using Queue = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  [[nodiscard]] bool may_be_unlogged(const Move& move) const {
    return !file_.complete && !file_.logged.contains(move.action);
  }

  void expand(const Node& node) {
    std::vector<Node> next;
    const bool is_furthest = node.explained == furthest->explained;
    bool mishap = false;
    const auto wanted = [&](const Move& move, int /*call*/) {
      mishap = !move.fair || move.seldom;
      return may_be_unlogged(move) || matcher_.names(node.explained, move);
    };
    walker_.successors(node.state, {wanted}, [&](const Turn& turn, const State& state) {
      if (matcher_.names(node.explained, turn.move) &&
          matcher_.fits(node.explained, node.state, state))
        next.push_back(
            {state, node.explained + 1, node.violated, node.unlogged, node.mishaps, &node, turn});
      if (may_be_unlogged(turn.move))
        next.push_back({state, node.explained, node.violated, node.unlogged + 1,
                        node.mishaps + (mishap ? 1 : 0), &node, turn});
    });
    if (is_furthest && !any(next, [&](const Node& one) { return one.explained > node.explained; }))
      note_allowed(node.state);
    for (Node& one : next) add(std::move(one));
  }

  void note_allowed(const State& state) {
    walker_.successors(
        state, {[&](const Move& move, int /*call*/) {
          return (file_.logged.empty() || !may_be_unlogged(move)) &&
                 !allowed.contains(label_of(move));
        }},
        [&](const Turn& turn, const State& /*next*/) { allowed.insert(label_of(turn.move)); });
  }

  void add(Node node) {
    node.violated = node.violated || walker_.failing(invariants_, node.state).has_value();
    if (seen_.contains(&node)) return;
    const std::size_t bytes = kBytesPerNode + node.state.size() * sizeof(Word);
    if (nodes.size() % (kGrantBytes / bytes / 4 + 1) == kGrantBytes / bytes / 4)
      budget_.require(kGrantBytes + nodes.size() * 64);
    Node& added = nodes.emplace_back(std::move(node));
    seen_.insert(&added);
    const std::size_t left = size_ - added.explained;
    open_[0].emplace(Rank{added.violated, left, added.unlogged, nodes.size()}, &added);
    if (!added.violated) open_[1].emplace(Rank{false, left, added.mishaps, ~nodes.size()}, &added);
  }

  Walker& walker_;
  const TraceFile& file_;
  std::size_t size_;
  const Budget& budget_;
  EventMatcher matcher_;
  std::vector<int> invariants_;
  absl::flat_hash_set<const Node*, Same, Same> seen_;
  std::array<Queue, 2> open_;
};

// Whether repeating the steps from `start` on is a fair run that never meets the goal. Loops are
// found with forgetting, so they close only with it.
bool misses_goal_for_ever(const Blueprint& blueprint, std::vector<State> states, const Run& run,
                          std::size_t start, int number) {
  Instance instance({blueprint.type, blueprint.settings, {.symmetry = false}});
  const Property& property = instance.declarations().properties[number];
  for (State& state : states) state = instance.representative(state);
  if (start >= states.size() || states[start] != states.back()) return false;
  bool pending = !property.trigger;
  for (std::size_t i = 0; i < states.size(); ++i) {
    pending = (pending || (property.trigger && instance.holds(property.trigger, states[i]))) &&
              !instance.holds(property.test, states[i]);
    if (i >= start && instance.holds(property.test, states[i])) return false;
  }
  std::map<std::string, std::set<std::size_t>> possible;
  for (std::size_t i = start; i < states.size(); ++i) {
    instance.stepper().observe([&](const Move& move) {
      if (move.fair) possible[label_of(move)].insert(i);
    });
    instance.successors(states[i]);
  }
  for (const Turn& turn : std::span(run).subspan(start)) {
    if (turn.move.fair) possible.erase(label_of(turn.move));
  }
  return pending && !any(possible, [&](const auto& entry) {
           return entry.second.size() == states.size() - start;
         });
}

}  // namespace

std::set<std::string> never_met(std::set<std::string> names, const Blueprint& blueprint,
                                const Budget& budget) {
  Walker walker(blueprint);
  const Stepper::Guide guide{
      [&](const Move& move, int /*call*/) { return names.erase(move.actor.name()), false; },
      {},
      [&](const char* action) { names.erase(action); }};
  for (int run = 0; run < kRunsForNames; ++run) {
    Sampler sampler(walker, run);
    State state = walker.instance().initial_state();
    for (int step = 0; step < kStepsForNames && !names.empty(); ++step) {
      budget.check();
      walker.successors(state, guide, {});
      if (!sampler.advance(state)) break;
    }
  }
  return names;
}

Conformance conform(const ModelType& type, const TraceFile& file, const LoggedRun& logged,
                    const Budget& budget) {
  const Blueprint blueprint{type, {logged.options, file.bugs}};
  Walker walker(blueprint);
  walker.instance().stepper().budget = &budget;
  const Declarations& model = walker.model();
  Conformance result{setup_of(blueprint, model)};
  if (!file.property.empty()) require_known("property", file.property, names_of(model.properties));
  Explainer explainer(walker, file, logged.trace.steps, budget);
  result.stop = stop_in([&] { explainer.search(); });
  result.states = explainer.nodes.size();
  result.explained = explainer.furthest->explained;
  result.allowed = explainer.allowed;

  Run run;
  for (const auto* node = explainer.furthest; node->parent != nullptr; node = node->parent) {
    run.push_back(*node->turn);
    result.logged.push_back(node->explained > node->parent->explained);
  }
  std::reverse(run.begin(), run.end());
  std::reverse(result.logged.begin(), result.logged.end());
  const bool whole = result.explained == logged.trace.steps.size();

  std::optional<int> violated;
  const std::vector<State> states = walker.states_of(run);
  std::vector<int> invariants = walker.invariants();
  const auto is_claimed = [&](int number) {
    return model.properties[number].name == file.property;
  };
  std::stable_partition(invariants.begin(), invariants.end(), is_claimed);
  if (whole && logged.trace.loop_start) {
    for (const int number : model.property_order()) {
      if (is_claimed(number) && model.properties[number].kind == PropertyKind::Liveness &&
          misses_goal_for_ever(blueprint, states, run, *logged.trace.loop_start, number))
        violated = number;
    }
  }
  const bool loops = violated.has_value();
  // The last state that fails, so that a trace ends in the violation that it names.
  for (std::size_t steps = states.size(); whole && !violated && steps-- > 0;) {
    if ((violated = walker.failing(invariants, states[steps])))
      run.erase(run.begin() + static_cast<std::ptrdiff_t>(steps), run.end());
  }
  result.trace = Narrator(blueprint, run).tell(violated);
  if (loops) result.trace.loop_start = logged.trace.loop_start;
  if (violated) result.violated = model.properties[*violated].name;
  result.verdict = result.stop          ? Verdict::Unknown
                   : whole && !violated ? Verdict::Ok
                                        : Verdict::Violation;
  return result;
}

}  // namespace tsafe
