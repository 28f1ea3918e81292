#include "checker/history/linearizer.h"

#include <algorithm>
#include <utility>

namespace tsafe {
namespace {

std::vector<Effect> effects_of(const Problem& problem, Object& object) {
  std::vector<Effect> effects(problem.size());
  for (const TaskId task : problem.ids()) effects[task] = object.effect(task);
  return effects;
}

}  // namespace

using Kind = Linearizer::Move::Kind;

// Laziness supposes that only instants order the tasks, so chains need every move in reserve.
Linearizer::Linearizer(const Problem& problem, Object& object, Care care)
    : problem_(problem),
      object_(object),
      effects_(effects_of(problem, object)),
      pending_(problem),
      pool_(problem, object),
      chained_(problem.has_chains()),
      optimistic_(care == Care::Optimistic && !chained_),
      thorough_(care == Care::Thorough || chained_),
      done_(pending_.slot_count() / 64 + 1) {
  restart();
}

void Linearizer::restart(Linearization* order) {
  order_ = order;
  restore({.state = object_.initial()}, std::vector<std::uint64_t>(done_.size()).begin());
  settle();
}

bool Linearizer::follows_its_process(TaskId task, bool backdated) const {
  const TaskId previous = problem_[task].previous;
  if (previous == kNoTask) return true;
  if (backdated) return problem_[previous].ret < config_.overwritten;
  return problem_[previous].ret < pending_.instant() ||
         (previous < pending_.called() && is_done(previous));
}

void Linearizer::record(TaskId task) {
  if (problem_[task].known()) toggle(task);
  if (order_ == nullptr) return;
  if (backdating()) {
    order_->insert(order_->begin() + static_cast<std::ptrdiff_t>(overwrite_place_++), task);
    return;
  }
  if (effects_[task] == Effect::Overwrites) overwrite_place_ = order_->size();
  order_->push_back(task);
}

void Linearizer::observe(TaskId task) {
  if (effects_[task] != Effect::Observes || is_done(task)) return;
  if (backdating() && problem_[task].call > config_.overwritten) return;
  if (object_.step(config_.state, task) != config_.state ||
      !follows_its_process(task, backdating()))
    return;
  record(task);
  if (!chained_) return;
  for (const TaskId next : pending_.tasks()) {
    if (problem_[next].previous == task) observe(next);
  }
}

// Applies observers, and passes every return that needs no decision.
void Linearizer::settle() {
  for (const TaskId task : pending_.tasks()) observe(task);
  while (!backdating() && !finished() && is_done(returning())) {
    toggle(returning());
    config_.mode = Mode::Plain;
    const TaskId called = pending_.called();
    pending_.move_to(++config_.position);
    for (TaskId task = called; task < pending_.called(); ++task) observe(task);
  }
}

void Linearizer::make(Move move) {
  TaskId task = move.task;
  if (move.kind == Kind::Skip) {
    toggle(task);
  } else if (move.kind == Kind::Resume) {
    config_.state = std::exchange(config_.resumed, 0);
    config_.mode = Mode::Plain;
  } else {
    if (move.kind == Kind::Backdate && !backdating()) {
      config_.resumed = std::exchange(config_.state, object_.unobserved());
      if (config_.state == Object::kIllegal) config_.state = config_.resumed;
      config_.mode = Mode::Backdating;
    } else if (effects_[task] == Effect::Overwrites) {
      config_.overwritten = pending_.instant();
      config_.mode = Mode::Opened;
    }
    if (!problem_[task].known() && !problem_.reuses_unknown) {
      task = pool_.next_like(task);
      pool_.spend(task);
      config_.account = pool_.selected();
    }
    config_.state = object_.step(config_.state, task);
    record(task);
  }
  settle();
}

bool Linearizer::available(TaskId task, Instant instant) {
  if (problem_[pool_.first_like(task)].call > instant) return false;
  const TaskId next = pool_.next_like(task);
  if (next == kNoTask || problem_[next].call > pending_.instant()) return false;
  if (problem_[next].call < instant) return true;
  // An earlier one of this kind may have gone where a later one would have done. That cannot be so
  // for an overwrite, since spending one moves the instant on.
  if (effects_[task] == Effect::Overwrites) return false;
  guessed_ = !thorough_;
  return optimistic_;
}

// Finds the tasks that could be linearized at the instant.
void Linearizer::gather(Instant instant, bool with_unknown) {
  waiting_.clear();
  for (const TaskId task : pending_.tasks()) {
    if (!is_done(task) && problem_[task].call < instant) waiting_.push_back(task);
  }
  object_.consider({waiting_, instant, with_unknown});
  on_offer_.clear();
  if (with_unknown) {
    if (!object_.shortlist(on_offer_)) pool_.list(instant, on_offer_);
    std::erase_if(on_offer_, [&](TaskId task) { return !available(task, instant); });
  }
  on_offer_.insert(on_offer_.begin(), waiting_.begin(), waiting_.end());
}

void Linearizer::offer(TaskId task, Kind kind, bool for_first, std::vector<Move>& moves) {
  const Object::State after = object_.step(config_.state, task);
  if (after == Object::kIllegal || !follows_its_process(task, kind == Kind::Backdate)) return;
  const Task& self = problem_[task];
  if (!self.known() && after == config_.state && effects_[task] != Effect::Overwrites) return;
  if (task != returning() && !object_.worthwhile(task, after, for_first)) return;
  if (kind == Kind::Now && object_.dooms(task, config_.state, after)) return;
  const auto does_as_well = [&](Move earlier) {
    if (earlier.kind != kind) return false;
    const Task& other = problem_[earlier.task];
    // One that could still be backdated is no substitute for one that could not.
    const bool alike = effects_[task] == Effect::Overwrites ||
                       (other.call < config_.overwritten) == (self.call < config_.overwritten);
    return other->function == self->function && other->input == self->input &&
           other->output == self->output && other.known() == self.known() &&
           other.optional == self.optional && other.ret <= self.ret && alike;
  };
  if (!self.known() || !any(moves, does_as_well)) moves.push_back({task, kind});
}

// A new run starts with an overwrite, and must lead to the returning task.
void Linearizer::add_runs(Kind kind, std::vector<Move>& moves) {
  if (effects_[returning()] == Effect::Overwrites) return offer(returning(), kind, true, moves);
  for (const TaskId task : on_offer_) {
    if (effects_[task] == Effect::Overwrites) offer(task, kind, true, moves);
  }
}

void Linearizer::add_moves(bool with_unknown, std::vector<Move>& moves) {
  const TaskId first = returning();
  const bool served = is_done(first);
  const Kind here = backdating() ? Kind::Backdate : Kind::Now;
  gather(backdating() ? config_.overwritten : pending_.instant(), with_unknown);
  for (const TaskId task : on_offer_) {
    const Effect effect = effects_[task];
    // An observer is a move only if it reveals a state that is not fully known.
    if (effect == Effect::Updates || (effect == Effect::Observes && problem_.starts_anywhere)) {
      offer(task, here, config_.mode != Mode::Plain && !served, moves);
    }
  }
  if (served) moves.push_back({first, Kind::Resume});
  if (config_.mode != Mode::Plain) return;

  // To make the state unobservable is a last resort.
  const bool spoils = !moves.empty() && moves[0].task == first &&
                      object_.step(config_.state, first) == object_.unobserved();
  add_runs(Kind::Now, moves);
  if (problem_[first].call < config_.overwritten) {
    const auto newer = static_cast<std::ptrdiff_t>(moves.size());
    gather(config_.overwritten, with_unknown);
    add_runs(Kind::Backdate, moves);
    const Object::State unobserved = object_.unobserved();
    if (effects_[first] == Effect::Updates && unobserved != Object::kIllegal &&
        follows_its_process(first, true) && object_.step(unobserved, first) != Object::kIllegal) {
      moves.push_back({first, Kind::Backdate});
    }
    // What is backdated disturbs nothing, so it comes before the new runs.
    const auto runs = std::find_if(moves.begin(), moves.begin() + newer, [&](Move move) {
      return effects_[move.task] == Effect::Overwrites;
    });
    if (effects_[first] != Effect::Overwrites || object_.step(config_.state, first) == unobserved)
      std::rotate(runs, moves.begin() + newer, moves.end());
  }
  if (spoils) std::rotate(moves.begin(), moves.begin() + 1, moves.end());
  if (problem_[first].optional) moves.push_back({first, Kind::Skip});
}

void Linearizer::add_every_move(std::vector<Move>& moves) {
  const Instant now = pending_.instant();
  on_offer_.clear();
  pool_.list(now, on_offer_);
  std::erase_if(on_offer_, [&](TaskId task) { return !available(task, now); });
  for (const TaskId task : pending_.tasks()) {
    if (!is_done(task)) on_offer_.push_back(task);
  }
  for (const TaskId task : on_offer_) {
    if (follows_its_process(task, false) && object_.step(config_.state, task) != Object::kIllegal)
      moves.push_back({task});
  }
  if (problem_[returning()].optional) moves.push_back({returning(), Kind::Skip});
}

void Linearizer::usual_moves(std::vector<Move>& moves) { add_moves(false, moves); }

void Linearizer::reserve_moves(std::vector<Move>& moves) {
  if (!pool_.empty()) add_moves(true, moves);
  if (thorough_ && !backdating()) add_every_move(moves);
}

}  // namespace tsafe
