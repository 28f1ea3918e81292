#include "checker/explore/search.h"

#include <algorithm>
#include <utility>

namespace tsafe {
namespace {

// Successors are inserted about this many at a time, so that their cache misses overlap.
constexpr std::size_t kBatchStates = 512;

void keep_least(State& least, const Word* state, std::size_t width) {
  if (least.empty() ||
      std::lexicographical_compare(state, state + width, least.begin(), least.end())) {
    least.assign(state, state + width);
  }
}

}  // namespace

Search::Search(Team& team, std::vector<int> watched, bool findable, Progress& progress)
    : team_(team),
      progress_(progress),
      width_(team.instance().width()),
      states_(width_, team.instance().bits(), findable),
      workers_(team.size()),
      watched_(std::move(watched)),
      findings_(team.instance().declarations().properties.size()) {
  for (Worker& worker : workers_) worker.findings.resize(findings_.size());
}

std::span<const Block> Search::level(int depth) const {
  const std::size_t begin = depth == 0 ? 0 : level_ends_[depth - 1];
  return blocks().subspan(begin, level_ends_[depth] - begin);
}

void Search::advance() {
  try {
    depth() < 0 ? insert_initial_state() : expand_level();
  } catch (...) {
    for (std::size_t member = 0; member < members_used_; ++member)
      team_.instance(member).stepper().abandon();
    close_level();
    throw;
  }
  close_level();
}

void Search::insert_initial_state() {
  Instance& instance = team_.instance();
  Worker& worker = workers_[0];
  const State initial = instance.representative(instance.initial_state());
  states_.make_room(team_.budget());
  worker.space = states_.reserve();
  states_.sift(initial, worker.batch);
  states_.insert(worker.batch, worker.space);
  judge(worker, instance, {0, 1});
}

void Search::expand_level() {
  const std::span<const Block> frontier = level(depth());
  members_used_ = std::max(members_used_, std::min(frontier.size(), team_.size()));
  next_block_ = 0;
  for (;;) {
    team_.run(frontier.size(), [&](std::size_t member) {
      work(workers_[member], team_.instance(member), frontier);
    });
    if (!needs_room_.exchange(false)) return;
    states_.make_room(team_.budget());
  }
}

// States that were found together share successors, so a thread takes a long run of them and finds
// those in its own cache. Runs shrink towards the level's end, so that threads finish together.
std::span<const Block> Search::claim(std::span<const Block> frontier) {
  const std::size_t left = frontier.size() - std::min<std::size_t>(frontier.size(), next_block_);
  const std::size_t size = 1 + left / (3 * team_.size());
  const std::size_t begin = std::min(frontier.size(), next_block_.fetch_add(size));
  return frontier.subspan(begin, std::min(size, frontier.size() - begin));
}

// Returns early, with its place kept in `worker`, when the set must grow.
void Search::work(Worker& worker, Instance& instance, std::span<const Block> frontier) {
  Stepper& stepper = instance.stepper();
  Block& todo = worker.unexpanded;
  for (int batches = 0; insert_successors(worker, instance); ++batches) {
    if (batches % 16 == 0) team_.budget().check();
    if (todo.size() == 0) {
      if (worker.claimed.empty()) worker.claimed = claim(frontier);
      if (worker.claimed.empty()) return;
      todo = worker.claimed.front();
      worker.claimed = worker.claimed.subspan(1);
    }
    while (todo.size() != 0 && stepper.successors().size() < kBatchStates * width_) {
      instance.expand(states_[todo.begin++]);
    }
    instance.canonicalise(stepper.successors());
    states_.sift(stepper.successors(), worker.batch);
  }
  needs_room_ = true;
}

bool Search::insert_successors(Worker& worker, Instance& instance) {
  while (!worker.batch.done()) {
    if (worker.space.size() == 0) {
      worker.space = states_.reserve();
      if (worker.space.size() == 0) return false;
      progress_.done.store(states_.index_limit(), std::memory_order_relaxed);
    }
    const StateIndex first_fresh = worker.space.begin;
    states_.insert(worker.batch, worker.space);
    judge(worker, instance, {first_fresh, worker.space.begin});
  }
  instance.stepper().clear();

  return true;
}

void Search::judge(Worker& worker, Instance& instance, Block fresh) {
  if (fresh.size() == 0) return;
  if (!worker.found.empty() && worker.found.back().end == fresh.begin &&
      fresh.begin % StateSet::kBlockStates != 0) {
    worker.found.back().end = fresh.end;
  } else {
    worker.found.push_back(fresh);
  }
  for (const int number : watched_) {
    const Property& property = instance.declarations().properties[number];
    if (!property.test) continue;
    const bool sought = property.kind == PropertyKind::Reachable;
    for (StateIndex index = fresh.begin; index < fresh.end; ++index) {
      instance.load(states_[index]);
      if (property.test() == sought) keep_least(worker.findings[number], states_[index], width_);
    }
  }
}

void Search::close_level() {
  for (std::size_t member = 0; member < members_used_; ++member) {
    Worker& worker = workers_[member];
    for (const Block block : std::exchange(worker.found, {})) {
      blocks_.push_back(block);
      state_count_ += block.size();
    }
    for (const int number : watched_) {
      const State& state = worker.findings[number];
      const bool reached = (team_.instance(member).stepper().milestones >> number & 1) != 0;
      if (state.empty() && !reached) continue;
      if (!findings_[number]) findings_[number] = {.depth = depth() + 1};
      if (!state.empty()) keep_least(findings_[number]->state, state.data(), width_);
    }
  }
  level_ends_.push_back(blocks_.size());
  std::erase_if(watched_, [&](int number) { return findings_[number].has_value(); });
  progress_.done = state_count_;
  progress_.depth = depth();
}

std::map<std::string, std::uint64_t> Search::firings() {
  std::map<std::string, std::uint64_t> firings;
  for (std::size_t member = 0; member < members_used_; ++member) {
    for (const auto& [action, fired] : team_.instance(member).stepper().tallies()) {
      if (action != nullptr) firings[action] += fired;
    }
  }
  return firings;
}

std::vector<State> Search::path_to(const Finding& finding) {
  std::vector<State> path(finding.depth + 1);
  path.back() = finding.state;
  for (int at = finding.depth - 1; at >= 0; --at) {
    std::vector<State> parents(team_.size());
    const std::span<const Block> blocks = level(at);
    team_.share(blocks.size(), [&](std::size_t member, std::size_t block) {
      Instance& instance = team_.instance(member);
      for (StateIndex index = blocks[block].begin; index < blocks[block].end; ++index) {
        instance.stepper().clear();
        instance.expand(states_[index]);
        const std::span<Word> successors = instance.stepper().successors();
        instance.canonicalise(successors);
        for (std::size_t i = 0; i < successors.size(); i += width_) {
          if (same_words(&successors[i], path[at + 1].data(), width_)) {
            keep_least(parents[member], states_[index], width_);
          }
        }
      }
    });
    for (const State& parent : parents) {
      if (!parent.empty()) keep_least(path[at], parent.data(), width_);
    }
    if (path[at].empty()) model_error("the model's steps depend on more than its variables");
  }
  return path;
}

}  // namespace tsafe
