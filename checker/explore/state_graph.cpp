#include "checker/explore/state_graph.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "checker/explore/path.h"

namespace tsafe {
namespace {

// How much a thread may allocate before it asks the budget again.
constexpr std::size_t kEdgeGrantBytes = 2 << 20;

}  // namespace

class alignas(64) StateGraph::Builder {
 public:
  Builder(StateGraph& graph, Instance& instance) : instance_(instance) {
    instance.stepper().observe([this, &graph](const Move& move) {
      if (!move.fair) return labels_.push_back(kUnfair);
      Label& label = known_labels_[{move.action, move.actor}];
      if (label == kUnfair) label = graph.label_named(label_of(move));
      labels_.push_back(label);
    });
  }
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder() { instance_.stepper().observe({}); }

  void add_edges(Page& page, const StateSet& states, StateIndex first, const Team& team) {
    instance_.stepper().clear();
    labels_.clear();
    for (StateIndex i = 0; i < kPageStates; ++i) {
      if (i < page.states) instance_.expand(states[first + i]);
      page.starts[i + 1] = static_cast<std::uint32_t>(labels_.size());
    }
    allocated_ += labels_.size() * (sizeof(Label) + sizeof(StateIndex));
    if (allocated_ >= granted_) {
      granted_ = allocated_ + kEdgeGrantBytes;
      team.budget().require(kEdgeGrantBytes * team.size());
    }
    page.labels = labels_;
    page.targets.reserve(labels_.size());
    states.find(instance_.stepper().successors(), batch_, page.targets);
  }

  void add_property(Page& page, const StateSet& states, StateIndex first, int number) {
    const Property& property = instance_.declarations().properties[number];
    auto& misses_goal = page.misses_goal.emplace_back();
    auto& triggers = page.triggers.emplace_back();
    for (StateIndex i = 0; i < page.states; ++i) {
      instance_.load(states[first + i]);
      if (property.test()) continue;
      misses_goal[i] = true;
      triggers[i] = property.trigger ? property.trigger() : first + i == kInitial;
    }
  }

 private:
  Instance& instance_;
  absl::flat_hash_map<std::pair<const void*, Actor>, Label> known_labels_;
  std::vector<Label> labels_;
  Batch batch_;
  std::size_t allocated_ = 0;
  std::size_t granted_ = 0;
};

StateGraph::StateGraph(Team& team, const Search& search, const std::vector<int>& properties)
    : size_(search.states().index_limit()) {
  team.budget().require(size_ / kPageStates * sizeof(Page));
  pages_.resize(size_ / kPageStates);
  for (const Block block : search.blocks())
    pages_[block.begin / kPageStates].states += block.size();

  std::vector<std::unique_ptr<Builder>> builders(team.size());
  team.share(pages_.size(), [&](std::size_t member, std::size_t page) {
    auto& builder = builders[member];
    if (!builder) builder = std::make_unique<Builder>(*this, team.instance(member));
    const auto first = static_cast<StateIndex>(page * kPageStates);
    builder->add_edges(pages_[page], search.states(), first, team);
    for (const int number : properties) {
      builder->add_property(pages_[page], search.states(), first, number);
    }
  });
}

Label StateGraph::label_named(const std::string& name) {
  const std::lock_guard lock(labels_mutex_);
  const std::size_t label =
      std::find(label_names_.begin(), label_names_.end(), name) - label_names_.begin();
  if (label > std::numeric_limits<Label>::max()) {
    model_error("liveness allows at most 65,535 pairs of an action and an actor");
  }
  if (label == label_names_.size()) label_names_.push_back(name);
  return static_cast<Label>(label);
}

}  // namespace tsafe
