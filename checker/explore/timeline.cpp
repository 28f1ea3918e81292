#include "checker/explore/timeline.h"

#include <algorithm>
#include <utility>

#include "checker/explore/model_error.h"

namespace tsafe {

Timeline::Timeline() {
  for (int code = 0; code <= kMostCodes; ++code) by_code_[code] = Time::tick(code);
}

void Timeline::configure(std::vector<Field> fields, int codes, bool ticks) {
  fields_ = std::move(fields);
  codes_ = codes;
  ticks_ = ticks;
  for (const Field& field : fields_) {
    masks_.resize(std::max<std::size_t>(masks_.size(), field.word + 1));
    field.set(masks_.data(), field.mask);
  }
}

void Timeline::find_order(const Word* state) {
  if (!order_.empty()) return;
  if (ranks_ == 0) {
    std::uint32_t top = 0;
    for (const Field& field : fields_) top = std::max(top, field.get(state));
    ranks_ = static_cast<int>(top) + 1;
  }
  order_.assign(by_code_.begin(), by_code_.begin() + ranks_);
}

void Timeline::discard_order() {
  for (int code = ranks_; code < std::ssize(order_); ++code) by_code_[code] = Time::tick(code);
  order_.clear();
}

// Choice 2i is the i-th timestamp, and 2i + 1 the gap after it.
Timeline::Choices Timeline::choices(const Word* state, Time from, Time until) {
  if (until < from) return {};
  if (ticks_) {
    const auto first = static_cast<int>((from.position() + Time::kSpacing - 1) / Time::kSpacing);
    const int last = std::min(codes_ - 1, static_cast<int>(until.position() / Time::kSpacing));
    return {first, std::max(0, last - first + 1)};
  }
  find_order(state);
  const auto choice_at = [&](Time time) {
    const auto below = std::upper_bound(order_.begin(), order_.end(), time) - 1;
    return 2 * static_cast<int>(below - order_.begin()) + (*below == time ? 0 : 1);
  };
  const int first = choice_at(from);
  return {first, choice_at(until) - first + 1};
}

Time Timeline::take(int choice) {
  if (ticks_) return Time::tick(choice);
  const auto below = order_.begin() + choice / 2;
  if (choice % 2 == 0) return *below;

  const auto code = static_cast<int>(order_.size());
  if (code >= codes_) model_error("a state needs more distinct timestamps than the model declared");
  const unsigned gap =
      below + 1 == order_.end() ? Time::kSpacing : (below[1].position() - below->position()) / 2;
  if (gap < 2) model_error("one step puts more than 12 new timestamps into one gap");
  by_code_[code] = Time(below->position() + gap, code);
  return *order_.insert(below + 1, by_code_[code]);
}

void Timeline::renumber(const Word* before, Word* after) {
  Word changed = 0;
  for (std::size_t i = 0; i < masks_.size(); ++i) changed |= (before[i] ^ after[i]) & masks_[i];
  if (changed == 0) return end_step();

  find_order(before);
  std::fill_n(held_.begin(), order_.size(), false);
  held_[0] = true;
  for (const Field& field : fields_) held_[field.get(after)] = true;

  std::array<std::uint8_t, kMostCodes + 1> rank_of;
  int ranks = 0;
  bool moved = false;
  for (const Time time : order_) {
    const int code = time.code();
    rank_of[code] = static_cast<std::uint8_t>(ranks);
    moved |= held_[code] && code != ranks;
    ranks += held_[code] ? 1 : 0;
  }
  if (!moved) return;
  for (const Field& field : fields_) field.set(after, rank_of[field.get(after)]);
}

std::vector<Timeline::Point> Timeline::points() const {
  std::vector<Point> points;
  points.reserve(order_.size());
  for (const Time time : order_) {
    points.push_back({time.code(), time.code() >= ranks_, held_[time.code()]});
  }
  return points;
}

}  // namespace tsafe
