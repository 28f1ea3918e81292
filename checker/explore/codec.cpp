#include "checker/explore/codec.h"

#include <algorithm>
#include <bit>

namespace tsafe {
namespace {

constexpr int kTagBits = 8;
constexpr int kNumberBits = (kWordBits - kTagBits) / 2;
constexpr StateIndex kMostNumbers = (1 << kNumberBits) - 1;

// What interchangeable nodes keep varies most freely of the rest. Where that is nearly all or
// nothing, the variables that are declared first are split from those that are declared last.
std::array<State, 2> masks_of(const Instance& instance) {
  const auto& variables = instance.declarations().variables;
  const std::size_t bits = instance.bits();
  std::size_t owned = 0;
  for (const Variable& variable : variables)
    owned += variable.owners.empty() ? 0 : std::popcount(variable.field.mask);
  const bool by_owner = 8 * owned >= bits && 2 * owned <= bits;

  std::array masks{State(instance.width()), State(instance.width())};
  std::size_t before = 0;
  for (const Variable& variable : variables) {
    const bool first = by_owner ? variable.owners.empty() : 2 * before < bits;
    variable.field.set(masks[first ? 0 : 1].data(), variable.field.mask);
    before += std::popcount(variable.field.mask);
  }
  return masks;
}

}  // namespace

StateCodec::StateCodec(const Instance& instance, bool compact) : width_(instance.width()) {
  if (!compact) return;
  const int spare_bits = kWordBits - 1 - static_cast<int>(instance.bits());
  tag_bits_ = spare_bits < 0 ? kTagBits : std::min(spare_bits, kTagBits);
  if (spare_bits >= 0) return;
  for (const State& mask : masks_of(instance))
    parts_.push_back({mask, std::make_unique<StateSet>(width_)});
}

std::optional<std::span<const Word>> StateCodec::encode(std::span<const Word> states, Hand& hand) {
  if (parts_.empty()) return states;
  hand.masked_.resize(states.size());
  hand.codes_.assign(states.size() / width_, 0);
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    const auto& [mask, values] = parts_[part];
    for (std::size_t at = 0; at < states.size(); at += width_) {
      for (std::size_t i = 0; i < width_; ++i) hand.masked_[at + i] = states[at + i] & mask[i];
    }
    if (!values->intern(hand.masked_, hand.batch_, hand.spaces_[part], hand.numbers_))
      return std::nullopt;
    if (values->index_limit() > kMostNumbers) throw Stop::StateLimit;
    for (std::size_t i = 0; i < hand.codes_.size(); ++i)
      hand.codes_[i] = hand.codes_[i] << kNumberBits | hand.numbers_[i];
  }
  return hand.codes_;
}

const Word* StateCodec::join(Word code, Hand& hand) const {
  const Word* const first = (*parts_[0].values)[code >> kNumberBits];
  const Word* const second = (*parts_[1].values)[code & kMostNumbers];
  hand.decoded_.resize(width_);
  for (std::size_t i = 0; i < width_; ++i) hand.decoded_[i] = first[i] | second[i];
  return hand.decoded_.data();
}

void StateCodec::make_room(const Budget& budget) {
  for (const Part& part : parts_) part.values->make_room(budget);
}

}  // namespace tsafe
