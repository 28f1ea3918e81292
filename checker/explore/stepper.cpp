#include "checker/explore/stepper.h"

#include <fmt/format.h>

#include <utility>

#include "checker/explore/model_error.h"

namespace tsafe {

constexpr std::size_t kMostAlternatives = 1 << 20;

std::string Actor::name() const {
  std::string name;
  for (std::size_t i = 0; i < nouns_.size() && nouns_[i] != nullptr; ++i) {
    name += fmt::format("{}{}", i == 0 ? "" : " ", nouns_[i]);
    if (numbers_[i] >= 0) name += fmt::format(" {}", numbers_[i]);
  }
  return name;
}

void Stepper::resize(std::size_t width) {
  state_.resize(width);
  buffer_.resize(width);
  next_ = buffer_.data();
  grow();
  update_plain();
}

void Stepper::observe(Observer observer) {
  observer_ = std::move(observer);
  update_plain();
}

void Stepper::forget_with(std::function<void()> forget) {
  forget_ = std::move(forget);
  update_plain();
}

void Stepper::update_plain() {
  plain_ = usually_plain_ = width() == 1 && !timeline.renumbers() && !observer_ && !forget_;
}

void Stepper::grow() {
  const std::size_t used = successors().size();
  constexpr std::size_t kNegligibleBytes = 1 << 18;
  if (const std::size_t bytes = used * sizeof(Word);
      budget != nullptr && bytes > kNegligibleBytes) {
    budget->check();
    budget->require(6 * bytes);  // The larger buffer, and the search's notes on each state in it.
  }
  buffer_.resize(2 * buffer_.size());
  next_ = buffer_.data() + used;
  last_ = buffer_.data() + buffer_.size();
}

Stepper::Tally& Stepper::find_tally(ActionName name) {
  // Under a guide nothing is counted, so every step comes here, and a search pays nothing for this.
  if (guide_ != nullptr) {
    if (guide_->meets) {
      require_unchanged();
      guide_->meets(name.text);
    }
    return uncounted_ = {name.text};
  }
  for (std::size_t probe = 0; probe < tallies_.size(); ++probe) {
    Tally& tally = tallies_[(name.slot + probe) % tallies_.size()];
    if (tally.action == nullptr) tally.action = name.text;
    if (tally.action == name.text) return tally;
  }
  model_error("a model may have at most 1024 action names");
}

// An effect is run again for each combination of its choices, like the digits of a counter.
int Stepper::choose(int alternatives) {
  if (alternatives <= 0) discard();
  if (alternatives <= 1 || marks_.discarded) return 0;
  if (marks_.choices == choices_.size()) {
    const bool guided = guide_ != nullptr && guide_->choose;
    choices_.push_back({guided ? guide_->choose(choices_.size(), alternatives) : 0, alternatives});
  }
  return choices_[mark().choices++].taken;
}

std::vector<int> Stepper::choices() const {
  std::vector<int> taken;
  taken.reserve(choices_.size());
  for (const Choice& choice : choices_) taken.push_back(choice.taken);
  return taken;
}

bool Stepper::next_alternative() {
  while (!choices_.empty() && ++choices_.back().taken == choices_.back().alternatives) {
    choices_.pop_back();
  }
  alternatives_ = choices_.empty() ? 0 : alternatives_ + 1;
  if (alternatives_ == kMostAlternatives)
    throw InputError("one step has over a million alternatives; choose smaller sizes");
  return !choices_.empty();
}

void Stepper::require_unchanged() const {
  if (!unchanged() || !choices_.empty() || marks_.discarded)
    model_error(
        "steps() changes a variable, makes a choice or calls require() outside an effect, or calls "
        "step() inside one");
}

void Stepper::abandon() {
  choices_.clear();
  alternatives_ = 0;
  marks_ = {};
  timeline.end_step();
  update_plain();
  clear();
}

Time Stepper::choose_time(Time from, Time until) {
  const auto [first, count] = timeline.choices(origin_, from, until);
  const int choice = choose(count);
  return count == 0 ? Time() : timeline.take(first + choice);
}

bool Stepper::finish_any(const Move& move, Tally& tally) {
  const bool wanted =
      guide_ == nullptr ||
      guide_->wants({move.action, move.actor, move.fair, std::exchange(seldom_, false)}, call_);
  if (!marks_.discarded && wanted) {
    ++tally.fired;
    milestones |= marks_.milestones;
    keep(move);
  }
  restore();
  timeline.end_step();
  if (narration != nullptr) narration->notes = {};
  marks_ = {};
  plain_ = usually_plain_;
  if (guide_ == nullptr) return next_alternative();
  if (!wanted || guide_->choose) choices_.clear();
  const bool more = next_alternative();
  call_ += more ? 0 : 1;
  return more;
}

void Stepper::keep(Move move) {
  if (unchanged()) return;
  if (forget_) forget_();
  if (timeline.renumbers()) timeline.renumber(origin_, state_.data());
  if (unchanged()) return;
  copy_words(state_.data(), next_, width());
  next_ += width();
  if (next_ == last_) grow();
  move.fair = move.fair && !marks_.unfair;
  if (observer_) observer_(move);
}

}  // namespace tsafe
