#include "checker/explore/search.h"

#include <algorithm>
#include <utility>

namespace tsafe {
namespace {

// Successors are inserted about this many at a time, so that their cache misses overlap.
constexpr std::size_t kBatchStates = 512;
// About this many words of states are expanded between two exchanges, or saved in one record.
constexpr std::size_t kRoundWords = 1 << 16;

void keep_least(State& least, std::span<const Word> state) {
  if (!state.empty() && (least.empty() || std::ranges::lexicographical_compare(state, least)))
    least.assign(state.begin(), state.end());
}

// Removes the first blocks, and returns them.
std::span<const Block> take_round(std::span<const Block>& blocks, std::size_t width) {
  const std::size_t count =
      std::min(blocks.size(), 1 + kRoundWords / width / StateSet::kBlockStates);
  return std::exchange(blocks, blocks.subspan(count)).first(count);
}

// Returns the note's milestones.
Word read_note(const Packet& note, Firings& firings) {
  Unpacker unpacker(note);
  const Word milestones = unpacker.word();
  while (!unpacker.done()) {
    const auto action = unpacker.sequence<std::string>();
    firings[action] += unpacker.word();
  }
  return milestones;
}

}  // namespace

Search::Search(Team& team, Ranks& ranks, SearchPlan plan, Progress& progress)
    : team_(team),
      ranks_(ranks),
      progress_(progress),
      plan_(std::move(plan)),
      width_(team.instance().width()),
      initial_(team.instance().representative(team.instance().initial_state())),
      codec_(team.instance(), plan_.compact),
      states_(codec_.code_width(), codec_.tag_bits()),
      workers_(team.size()),
      findings_(team.instance().declarations().properties.size()) {
  for (Worker& worker : workers_) {
    worker.findings.resize(findings_.size());
    worker.outbox.emplace(ranks, initial_);
  }
}

std::span<const Block> Search::level(int depth) const {
  const std::size_t begin = depth == 0 ? 0 : level_ends_[depth - 1];
  return blocks().subspan(begin, level_ends_[depth] - begin);
}

void Search::advance() {
  Checkpoint* const checkpoint = plan_.checkpoint.get();
  const bool is_new = checkpoint != nullptr && !checkpoint->has_next_level();
  const std::size_t watched = plan_.watched.size();
  std::optional<Stop> stop = stop_in([&] { ranks_.together([&] { find_level(); }); });
  for (std::size_t member = 0; stop && member < members_used_; ++member)
    team_.instance(member).stepper().abandon();
  close_level();
  complete_ = complete_ && !stop;
  if (is_new) {
    if (!stop) stop = stop_in([&] { ranks_.together([&] { save_level(); }); });
    // A finding may be the end of this search.
    if (stop || complete_ || plan_.watched.size() < watched || checkpoint->due())
      checkpoint->commit();
  }
  if (stop) throw Stop(*stop);
  discard_old_levels();
}

void Search::find_level() {
  if (plan_.checkpoint && plan_.checkpoint->has_next_level()) {
    const Packet note = plan_.checkpoint->restore_level([&](Packet& states) { take_in(states); });
    earlier_firings_.clear();
    earlier_milestones_ = read_note(note, earlier_firings_);
    return;
  }
  if (depth() < 0) {
    State initial = initial_;
    return take_in(workers_[0].outbox->sort_out(initial));
  }
  std::span<const Block> frontier = level(depth());
  if (ranks_.size() == 1) return expand(frontier);
  do {
    expand(take_round(frontier, width_));
    std::vector<Packet> outgoing(ranks_.size());
    for (Worker& worker : workers_) worker.outbox->empty_into(outgoing);
    for (const Packet& states : ranks_.exchange(std::move(outgoing))) take_in(states);
  } while (ranks_.sum(frontier.size()) != 0);
}

void Search::expand(std::span<const Block> frontier) {
  next_block_ = 0;
  absorb(frontier.size(), [&](Worker& worker, Instance& instance) {
    Block& todo = worker.unexpanded;
    if (todo.size() == 0) {
      if (worker.claimed.empty()) worker.claimed = claim(frontier);
      if (worker.claimed.empty()) return false;
      todo = worker.claimed.front();
      worker.claimed = worker.claimed.subspan(1);
    }
    Stepper& stepper = instance.stepper();
    stepper.clear();
    while (todo.size() != 0 && stepper.successors().size() < kBatchStates * width_)
      instance.expand(codec_.decode(states_[todo.begin++], worker.hand));
    instance.canonicalise(stepper.successors());
    worker.unsifted = worker.outbox->sort_out(stepper.successors());
    return true;
  });
}

// States that were found together share successors, so a thread takes a long run of them and finds
// those in its own cache. Runs shrink towards the level's end, so that threads finish together.
std::span<const Block> Search::claim(std::span<const Block> frontier) {
  const std::size_t left = frontier.size() - std::min<std::size_t>(frontier.size(), next_block_);
  const std::size_t size = 1 + left / (3 * team_.size());
  const std::size_t begin = std::min(frontier.size(), next_block_.fetch_add(size));
  return frontier.subspan(begin, std::min(size, frontier.size() - begin));
}

void Search::take_in(std::span<const Word> states) {
  const std::size_t batch = kBatchStates * width_;
  std::atomic<std::size_t> next = 0;
  absorb(1 + states.size() / batch, [&](Worker& worker, Instance& /*instance*/) {
    const std::size_t begin = std::min(states.size(), next.fetch_add(batch));
    worker.unsifted = states.subspan(begin, std::min(batch, states.size() - begin));
    return !worker.unsifted.empty();
  });
}

// When a set must grow, all threads leave off, with their places kept in their workers.
void Search::absorb(std::size_t members, const Source& source) {
  members_used_ = std::max(members_used_, std::min(members, team_.size()));
  for (;;) {
    team_.run(members, [&](std::size_t member) {
      Worker& worker = workers_[member];
      Instance& instance = team_.instance(member);
      for (int batches = 0; insert_unsifted(worker, instance); ++batches) {
        if (batches % 16 == 0 && depth() >= 0) team_.budget().check();
        if (!source(worker, instance)) return;
      }
      needs_room_ = true;
    });
    if (!needs_room_.exchange(false)) return;
    codec_.make_room(team_.budget());
    states_.make_room(team_.budget());
  }
}

bool Search::insert_unsifted(Worker& worker, Instance& instance) {
  if (!worker.unsifted.empty()) {
    const auto codes = codec_.encode(worker.unsifted, worker.hand);
    if (!codes) return false;
    states_.sift(*codes, worker.batch);
    worker.unsifted = {};
  }
  while (!worker.batch.done()) {
    if (worker.space.size() == 0) {
      worker.space = states_.reserve();
      if (worker.space.size() == 0) return false;
      progress_.done.store(states_.index_limit() * ranks_.size(), std::memory_order_relaxed);
    }
    const StateIndex first_fresh = worker.space.begin;
    states_.insert(worker.batch, worker.space, std::min<int>(depth() + 1, states_.last_tag()));
    judge(worker, instance, {first_fresh, worker.space.begin});
  }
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
  const std::vector<Property>& properties = instance.declarations().properties;
  for (StateIndex index = fresh.begin; index < fresh.end; ++index) {
    const Word* const state = codec_.decode(states_[index], worker.hand);
    instance.load(state);
    for (const int number : plan_.watched) {
      const Property& property = properties[number];
      if (property.test && property.test() == (property.kind == PropertyKind::Reachable))
        keep_least(worker.findings[number], {state, width_});
    }
  }
}

void Search::close_level() {
  Word count = 0;
  Word milestones = earlier_milestones_;
  for (std::size_t member = 0; member < members_used_; ++member) {
    for (const Block block : std::exchange(workers_[member].found, {})) {
      blocks_.push_back(block);
      count += block.size();
    }
    milestones |= team_.instance(member).stepper().milestones;
  }
  level_ends_.push_back(blocks_.size());
  Packet ours{count, milestones};
  for (const int number : plan_.watched) {
    State least;
    for (const Worker& worker : workers_) keep_least(least, worker.findings[number]);
    put(ours, least);
  }

  const std::uint64_t count_before = state_count_;
  for (const Packet& packet : ranks_.gather(ours)) {
    Unpacker theirs(packet);
    state_count_ += theirs.word();
    const Word reached = theirs.word();
    for (const int number : plan_.watched) {
      const auto state = theirs.sequence<State>();
      if (state.empty() && (reached >> number & 1) == 0) continue;
      if (!findings_[number]) findings_[number] = {.depth = depth()};
      keep_least(findings_[number]->state, state);
    }
  }
  complete_ = state_count_ == count_before;
  std::erase_if(plan_.watched, [&](int number) { return findings_[number].has_value(); });
  progress_.done = state_count_;
  progress_.depth = depth();
}

// A state's tag is its depth, as far as tags go, so the table can give these levels back.
void Search::discard_old_levels() {
  if (!plan_.compact || depth() > states_.last_tag() || level(depth()).empty()) return;
  if (states_.discard_below(std::ranges::min(level(depth()), {}, &Block::begin).begin))
    first_kept_level_ = depth();
}

// What this rank's steps have done, which the states alone do not show.
Packet Search::note() {
  Packet note{earlier_milestones_};
  const auto add = [&](std::string_view action, std::uint64_t fired) {
    put(note, action);
    note.push_back(fired);
  };
  for (const auto& [action, fired] : earlier_firings_) add(action, fired);
  for (std::size_t member = 0; member < members_used_; ++member) {
    const Stepper& stepper = team_.instance(member).stepper();
    note[0] |= stepper.milestones;
    for (const auto& [action, fired] : stepper.tallies()) {
      if (action != nullptr) add(action, fired);
    }
  }
  return note;
}

Firings Search::firings() {
  Firings firings;
  for (const Packet& theirs : ranks_.gather(note())) read_note(theirs, firings);
  return firings;
}

void Search::save_level() {
  std::vector<std::span<const Block>> rounds;
  for (std::span<const Block> rest = level(depth()); !rest.empty();)
    rounds.push_back(take_round(rest, width_));
  team_.share(rounds.size(), [&](std::size_t member, std::size_t round) {
    Packet states;
    for (const Block block : rounds[round]) {
      for (StateIndex index = block.begin; index < block.end; ++index) {
        const Word* const state = codec_.decode(states_[index], workers_[member].hand);
        states.insert(states.end(), state, state + width_);
      }
    }
    plan_.checkpoint->add_states(states);
  });
  plan_.checkpoint->end_level(note());
}

State Search::least_parent(Team& team, const State& child, int depth) {
  std::vector<State> parents(team.size());
  const auto look_among = [&](std::size_t member, std::span<const Word> codes) {
    Instance& instance = team.instance(member);
    for (std::size_t at = 0; at < codes.size(); at += codec_.code_width()) {
      const Word* const state = codec_.decode(&codes[at], workers_[member].hand);
      instance.stepper().clear();
      instance.expand(state);
      const std::span<Word> successors = instance.stepper().successors();
      instance.canonicalise(successors);
      for (std::size_t i = 0; i < successors.size(); i += width_) {
        if (same_words(&successors[i], child.data(), width_))
          keep_least(parents[member], {state, width_});
      }
    }
  };
  if (depth < first_kept_level_) {
    team.share(states_.sections(), [&](std::size_t member, std::size_t section) {
      look_among(member, states_.tagged(depth, section));
    });
  } else {
    const std::span<const Block> blocks = level(depth);
    team.share(blocks.size(), [&](std::size_t member, std::size_t block) {
      look_among(member, {states_[blocks[block].begin], states_[blocks[block].end]});
    });
  }
  State least;
  for (const State& parent : parents) keep_least(least, parent);
  for (const State& parent : ranks_.gather(least)) keep_least(least, parent);
  if (least.empty()) model_error("the model's steps depend on more than its variables");
  return least;
}

std::vector<State> Search::path_to(const Finding& finding) {
  Team team(team_.blueprint(), team_.budget());  // Its firings are not counted.
  std::vector<State> path(finding.depth + 1);
  path.back() = finding.state;
  for (int at = finding.depth - 1; at >= 0; --at) path[at] = least_parent(team, path[at + 1], at);
  return path;
}

}  // namespace tsafe
