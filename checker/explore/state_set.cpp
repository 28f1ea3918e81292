#include "checker/explore/state_set.h"

#include <tbb/parallel_for.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

namespace tsafe {
namespace {

constexpr std::size_t kFirstSlots = 1 << 14;
constexpr std::size_t kMostSlots = std::size_t{1} << 32;
constexpr double kUsualLoad = 0.75;
constexpr double kLastLoad = 0.92;  // When the table can grow no more.
// How much state memory is granted before the system is asked again.
constexpr std::size_t kGrantBytes = 64 << 20;

constexpr Word kEmpty = 0;
constexpr Word kIndexBits = 0xFFFFFFFF;
constexpr Word kTopBit = Word{1} << 63;

Word load(Word& slot) { return std::atomic_ref(slot).load(std::memory_order_acquire); }

// On failure, `seen` is what another thread put there.
bool claim(Word& slot, Word& seen, Word value) {
  return std::atomic_ref(slot).compare_exchange_strong(seen, value, std::memory_order_acq_rel);
}

bool same_hash(Word slot, Word key) { return (slot & ~kIndexBits) == key; }
StateIndex index_in(Word slot) { return static_cast<StateIndex>(slot) - 1; }

}  // namespace

StateSet::StateSet(std::size_t width, std::size_t bits, bool findable)
    : width_(width),
      direct_(bits < kWordBits && !findable),
      states_(width),
      slots_(kFirstSlots),
      home_shift_(kWordBits - std::countr_zero(kFirstSlots)) {}

void StateSet::prepare(std::span<const Word> states, std::vector<Word>& keys) const {
  keys.resize(states.size() / width_);
  const Word* const slots = slots_.data();
  const int shift = home_shift_;
  const auto each = [&](const auto& key_of) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = key_of(i);
      __builtin_prefetch(slots + (keys[i] >> shift));
    }
  };
  if (direct_) {
    each([&](std::size_t i) { return scramble(states[i] | kTopBit); });
  } else {
    each([&](std::size_t i) {
      return XXH3_64bits(&states[i * width_], width_ * sizeof(Word)) & ~kIndexBits;
    });
  }
}

Block StateSet::reserve() {
  StateIndex begin = reserved_.load(std::memory_order_relaxed);
  do {
    if (capacity_ - begin < kBlockStates) return {};
  } while (!reserved_.compare_exchange_weak(begin, begin + kBlockStates));
  return {begin, begin + kBlockStates};
}

void StateSet::fetch_candidates(std::span<const Word> keys) const {
  for (const Word key : keys) {
    const Word seen = load(slots_.data()[key >> home_shift_]);
    __builtin_prefetch((*this)[same_hash(seen, key) && seen != kEmpty ? index_in(seen) : 0]);
  }
}

std::size_t StateSet::insert(const Word* states, std::span<const Word> keys, Block& space) {
  if (direct_) return insert_as<true>(states, keys, space);
  fetch_candidates(keys);
  return insert_as<false>(states, keys, space);
}

template <bool Direct>
std::size_t StateSet::insert_as(const Word* states, std::span<const Word> keys, Block& space) {
  const std::size_t width = Direct ? 1 : width_;
  const std::size_t last_slot = slots_.size() - 1;
  const int shift = home_shift_;
  Word* const slots = slots_.data();
  Word* const stored = states_.data();
  StateIndex next = space.begin;
  std::size_t done = 0;
  for (; done < keys.size() && next != space.end; ++done) {
    const Word key = keys[done];
    const Word* const state = states + done * width;
    for (std::size_t at = key >> shift;; at = (at + 1) & last_slot) {
      Word seen = load(slots[at]);
      if (seen == kEmpty) {
        // The state is in place before its slot tells other threads about it.
        for (std::size_t i = 0; i < width; ++i) stored[next * width + i] = state[i];
        if (claim(slots[at], seen, Direct ? key : key | (next + 1))) {
          ++next;
          break;
        }
      }
      if (Direct ? seen == key
                 : same_hash(seen, key) && same_words(state, (*this)[index_in(seen)], width)) {
        break;
      }
    }
  }
  space.begin = next;
  return done;
}

StateIndex StateSet::find(const Word* state, Word key) const {
  for (std::size_t at = key >> home_shift_;; at = (at + 1) & (slots_.size() - 1)) {
    const Word seen = slots_.data()[at];
    if (seen == kEmpty) throw std::logic_error("a state's successors changed between two visits");
    if (same_hash(seen, key) && same_words(state, (*this)[index_in(seen)], width_)) {
      return index_in(seen);
    }
  }
}

void StateSet::make_room(const Budget& budget) {
  const auto room_at = [&](double load) {
    const auto most = static_cast<std::size_t>(load * static_cast<double>(slots_.size()));
    return (most - std::min<std::size_t>(most, reserved_)) / kBlockStates * kBlockStates;
  };
  // Each thread may have a huge page of both tables in hand.
  const std::size_t slack =
      2 * Pages::kHugePageWords * sizeof(Word) * tbb::this_task_arena::max_concurrency();
  const std::size_t table_bytes = slots_.size() * sizeof(Word);
  if (room_at(kUsualLoad) == 0 && slots_.size() < kMostSlots &&
      budget.affords(table_bytes + std::min(table_bytes, slack))) {
    double_table(budget);
  }
  std::size_t room = room_at(kUsualLoad) > 0 ? room_at(kUsualLoad) : room_at(kLastLoad);
  if (room == 0) throw slots_.size() == kMostSlots ? Stop::StateLimit : Stop::MemoryLimit;

  const std::size_t state_bytes = width_ * sizeof(Word);
  room = std::min(room, std::max<std::size_t>(kGrantBytes / state_bytes, kBlockStates));
  while (!budget.affords(room * state_bytes)) {
    room /= 2;
    if (room < kBlockStates) throw Stop::MemoryLimit;
  }
  const std::size_t words = (reserved_ + room) * width_;
  if (words > states_.size()) states_.extend(std::bit_ceil(words));
  capacity_ = static_cast<StateIndex>(reserved_ + room);
}

void StateSet::double_table(const Budget& budget) {
  Pages old(2 * slots_.size());
  old.swap(slots_);
  --home_shift_;

  Word* const slots = slots_.data();
  const std::size_t last_slot = slots_.size() - 1;
  const std::size_t part = std::min(old.size() / 2, Pages::kHugePageWords);
  tbb::parallel_for(std::size_t{0}, old.size(), part, [&](std::size_t first) {
    budget.check();
    std::array<Word, 1024> full;
    for (std::size_t begin = first; begin < first + part; begin += full.size()) {
      // Gathered without a branch, since full and empty slots alternate at random.
      std::size_t count = 0;
      for (const Word slot : std::span(old.data() + begin, full.size())) {
        full[count] = slot;
        count += slot != kEmpty ? 1 : 0;
      }
      for (const Word slot : std::span(full.data(), count)) {
        std::size_t at = slot >> home_shift_;
        for (Word seen = kEmpty; !claim(slots[at], seen, slot); seen = kEmpty) {
          at = (at + 1) & last_slot;
        }
      }
    }
    old.discard(first, part);
  });
}

}  // namespace tsafe
