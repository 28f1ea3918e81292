#include "checker/explore/sampler.h"

#include <cmath>

namespace tsafe {
namespace {

// A step's choices may turn out to make no step, so a dead end takes several tries to believe.
constexpr int kTries = 24;
constexpr int kActionHalvings = 9;
constexpr int kActorHalvings = 4;
constexpr double kSeldom = 1.0 / 128;

// The standard distributions differ between libraries, and a seed must mean the same everywhere.
std::uint64_t mixed(std::uint64_t word) {
  word = scramble(word + 1);
  return word ^ word >> 29;
}

std::uint64_t mixed(std::uint64_t word, std::string_view text) {
  for (const unsigned char c : text) word = word * 131 + c;
  return mixed(word);
}

}  // namespace

Sampler::Sampler(Walker& walker, std::uint64_t seed)
    : walker_(walker), temperament_(mixed(seed)), counter_(mixed(temperament_)) {}

std::uint64_t Sampler::next() { return mixed(++counter_); }

double Sampler::weight_of(const Move& move) const {
  const std::uint64_t halvings =
      mixed(temperament_, move.action) % kActionHalvings +
      mixed(temperament_ + move.actor.number(), move.actor.noun()) % kActorHalvings;
  return (move.seldom ? kSeldom : 1.0) / static_cast<double>(1U << halvings);
}

// Faults hide at the ends of a range.
int Sampler::choose(int alternatives) {
  const std::uint64_t style = next() % 8;
  if (alternatives > 2 && style < 3)
    return style == 0 ? alternatives - 1 : static_cast<int>(style) - 1;
  return static_cast<int>(next() % alternatives);
}

// Each step draws a time, sooner the more it weighs, and the earliest wins.
std::optional<Turn> Sampler::advance(State& state, const Filter& allowed) {
  std::optional<Turn> taken;
  State after;
  double earliest = HUGE_VAL;
  double drawn = 0;
  bool chose = true;
  const Stepper::Guide guide{
      [&](const Move& move, int /*call*/) {
        if (allowed && !allowed(move)) return false;
        drawn = -std::log(static_cast<double>((next() >> 11) + 1) * 0x1p-53) / weight_of(move);
        return drawn < earliest;
      },
      [&](std::size_t /*place*/, int alternatives) { return chose = true, choose(alternatives); }};
  for (int tries = 0; !taken && tries < kTries && std::exchange(chose, false); ++tries) {
    walker_.successors(state, guide, [&](const Turn& turn, const State& next) {
      std::tie(taken, after, earliest) = std::tie(turn, next, drawn);
    });
  }
  if (taken) state = std::move(after);
  return taken;
}

}  // namespace tsafe
