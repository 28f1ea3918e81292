#include "checker/explore/state_set.h"

#include <tbb/parallel_for.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "checker/explore/model_error.h"

namespace tsafe {
namespace {

constexpr std::size_t kFirstSlots = 1 << 14;
constexpr std::size_t kMostSlots = std::size_t{1} << 32;
// A smaller table doubles. A larger one grows by a third, which is slower and wastes less.
constexpr std::size_t kThriftySlots = 1 << 24;
constexpr double kUsualLoad = 0.8;
constexpr double kLastLoad = 0.92;  // When the table can grow no more.
// How much state memory is granted before the system is asked again.
constexpr std::size_t kStateGrantBytes = 64 << 20;

constexpr std::size_t kLineSlots = 8;
constexpr int kRecentBits = 15;
constexpr Word kEmpty = 0;
constexpr Word kIndexBits = 0xFFFFFFFF;

// Of an odd number, modulo 2^64, by Newton's method.
constexpr Word inverse(Word odd) {
  Word result = odd;
  for (int round = 0; round < 5; ++round) result *= 2 - odd * result;
  return result;
}

// A bijection on the bits above the tag. The middle step is its own inverse.
Word mix(Word word, Word tags, Word first, Word second) {
  word *= first;
  word ^= word >> 32 & ~tags;
  return word * second;
}
Word key_of(Word state, Word tags) {
  return mix((state + 1) * (tags + 1), tags, kMixers[0], kMixers[1]);
}
Word state_in(Word slot, Word tags) {
  constexpr std::array kInverses{inverse(kMixers[1]), inverse(kMixers[0])};
  return mix(slot & ~tags, tags, kInverses[0], kInverses[1]) / (tags + 1) - 1;
}

Word load(Word& slot) { return std::atomic_ref(slot).load(std::memory_order_acquire); }

// On failure, `seen` is what another thread put there.
bool claim(Word& slot, Word& seen, Word value) {
  return std::atomic_ref(slot).compare_exchange_strong(seen, value, std::memory_order_acq_rel);
}

// Whether a slot matches is a coin toss for the branch predictor, so a whole line is tested with
// arithmetic alone.
template <class Score>
Word sum_over_line(Word* line, const Score& score) {
  Word sum = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kLineSlots; ++i) sum += score(load(line[i]));
  return sum;
}

bool same_hash(Word slot, Word key) { return (slot ^ key) <= kIndexBits; }
std::size_t wrapped(std::size_t at, std::size_t slots) { return at == slots ? 0 : at; }
StateIndex index_in(Word slot) { return static_cast<StateIndex>(slot) - 1; }

}  // namespace

StateSet::StateSet(std::size_t width, std::optional<int> tag_bits)
    : width_(width),
      direct_(tag_bits.has_value()),
      tags_((1U << tag_bits.value_or(0)) - 1),
      states_(width),
      slots_(kFirstSlots) {}

std::size_t StateSet::home(Word key) const {
  return (key >> 32) * slots_.size() >> 32 & ~(kLineSlots - 1);
}

void StateSet::hash(std::span<const Word> states, Batch& batch) const {
  const auto size = static_cast<std::uint32_t>(states.size() / width_);
  if (batch.items_.size() < size) batch.items_.resize(size);
  batch.states_ = states.data();
  batch.size_ = size;
  batch.next_ = 0;
  Batch::Item* const items = batch.items_.data();
  if (direct_) {
    const Word tags = tags_;
    for (std::uint32_t i = 0; i < size; ++i) items[i] = {key_of(states[i], tags), i};
  } else {
    for (std::uint32_t i = 0; i < size; ++i) {
      items[i] = {XXH3_64bits(&states[i * width_], width_ * sizeof(Word)) & ~kIndexBits, i};
    }
  }
}

void StateSet::fetch_lines(Batch& batch) const {
  for (const Batch::Item& item : batch.items()) __builtin_prefetch(slots_.data() + home(item.key));
}

void StateSet::find_candidates(Batch& batch) const {
  for (Batch::Item& item : batch.items()) {
    Word* const line = slots_.data() + home(item.key);
    Word least = ~Word{0};
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kLineSlots; ++i) least = std::min(least, load(line[i]) ^ item.key);
    item.candidate = least <= kIndexBits ? static_cast<StateIndex>(least) : 0;
    __builtin_prefetch((*this)[std::max(item.candidate, 1U) - 1]);
  }
}

// Most repeats come from neighbouring states, so a small cache of the last ones seen spares the
// table. Whatever that cache holds is in the set already, or earlier in this batch.
void StateSet::sift(std::span<const Word> states, Batch& batch) const {
  hash(states, batch);
  if (direct_) {
    batch.recent_.resize(1 << kRecentBits);
    batch.drop_if([recent = batch.recent_.data()](const Batch::Item& item) {
      return std::exchange(recent[item.key >> (kWordBits - kRecentBits)], item.key) == item.key;
    });
    fetch_lines(batch);
    batch.drop_if([&, tags = tags_](const Batch::Item& item) {
      return sum_over_line(slots_.data() + home(item.key),
                           [&](Word slot) { return (slot ^ item.key) <= tags; }) != 0;
    });
  } else {
    fetch_lines(batch);
    find_candidates(batch);
    batch.drop_if([&](const Batch::Item& item) {
      return item.candidate != 0 &&
             same_words(&states[item.number * width_], (*this)[item.candidate - 1], width_);
    });
  }
  // A probe goes on into the next line if its own is full.
  for (const Batch::Item& item : batch.items()) {
    Word* const last = slots_.data() + home(item.key) + kLineSlots - 1;
    __builtin_prefetch(last + (load(*last) != kEmpty ? 1 : 0));
  }
}

Block StateSet::reserve() {
  StateIndex begin = reserved_.load(std::memory_order_relaxed);
  do {
    if (capacity_ - begin < kBlockStates) return {};
  } while (!reserved_.compare_exchange_weak(begin, begin + kBlockStates));
  return {begin, begin + kBlockStates};
}

bool StateSet::holds(Word slot, Word key, const Word* state) const {
  return same_hash(slot, key) && same_words(state, (*this)[index_in(slot)], width_);
}

template <bool Direct>
[[gnu::always_inline]] inline StateIndex StateSet::insert_one(const Word* state, Word key,
                                                              Block& space, Tag tag) {
  const std::size_t width = Direct ? 1 : width_;
  // The state is in place before its slot tells other threads about it.
  copy_words(state, states_.data() + space.begin * width, width);

  // Skips the full slots at the start of the line that hold other keys.
  Word* const slots = slots_.data();
  std::size_t at = home(key);
  const Word payload = Direct ? tags_ : kIndexBits;
  bool other = true;
  at += sum_over_line(
      slots + at, [&](Word slot) { return other &= (slot != kEmpty) & ((slot ^ key) > payload); });
  for (;; ++at) {
    at = wrapped(at, slots_.size());
    Word seen = load(slots[at]);
    if (seen == kEmpty && claim(slots[at], seen, key | (Direct ? tag : space.begin + 1)))
      return space.begin++;
    if (Direct ? (seen ^ key) <= payload : holds(seen, key, state)) return index_in(seen);
  }
}

void StateSet::insert(Batch& batch, Block& space, Tag tag) {
  for (; !batch.done() && space.size() != 0; ++batch.next_) {
    const Batch::Item& item = batch.items_[batch.next_];
    direct_ ? insert_one<true>(batch.states_ + item.number, item.key, space, tag)
            : insert_one<false>(batch.states_ + item.number * width_, item.key, space, tag);
  }
}

bool StateSet::intern(std::span<const Word> states, Batch& batch, Block& space,
                      std::vector<StateIndex>& indices) {
  hash(states, batch);
  fetch_lines(batch);
  find_candidates(batch);
  indices.clear();
  for (const Batch::Item& item : batch.items()) {
    const Word* const state = &states[item.number * width_];
    if (item.candidate != 0 && same_words(state, (*this)[item.candidate - 1], width_)) {
      indices.push_back(item.candidate - 1);
      continue;
    }
    if (space.size() == 0) space = reserve();
    if (space.size() == 0) return false;
    indices.push_back(insert_one<false>(state, item.key, space, 0));
  }
  return true;
}

void StateSet::find(std::span<const Word> states, Batch& batch,
                    std::vector<StateIndex>& indices) const {
  hash(states, batch);
  fetch_lines(batch);
  find_candidates(batch);
  for (const Batch::Item& item : batch.items()) {
    const Word* const state = &states[item.number * width_];
    Word slot = item.candidate == 0 ? kEmpty : item.key | item.candidate;
    for (std::size_t at = home(item.key); slot == kEmpty || !holds(slot, item.key, state);
         at = wrapped(at + 1, slots_.size())) {
      slot = slots_.data()[at];
      if (slot == kEmpty) model_error("the model's steps depend on more than its variables");
    }
    indices.push_back(index_in(slot));
  }
}

std::size_t StateSet::sections() const { return slots_.size() / kFirstSlots; }

std::vector<Word> StateSet::tagged(Tag tag, std::size_t section) const {
  std::vector<Word> states;
  for (const Word slot : std::span(slots_.data() + section * kFirstSlots, kFirstSlots)) {
    if ((slot & tags_) == tag && slot != kEmpty) states.push_back(state_in(slot, tags_));
  }
  return states;
}

bool StateSet::discard_below(StateIndex index) {
  const std::size_t words = index / Pages::kHugePageWords * Pages::kHugePageWords;
  if (words != 0) states_.discard(0, words);
  return words != 0;
}

void StateSet::make_room(const Budget& budget) {
  if (capacity_ - reserved_ >= kBlockStates) return;
  const auto room_at = [&](double load) {
    const auto most = static_cast<std::size_t>(load * static_cast<double>(slots_.size()));
    return (most - std::min<std::size_t>(most, reserved_)) / kBlockStates * kBlockStates;
  };
  // Each thread may have a huge page of both tables in hand.
  const std::size_t slack =
      2 * Pages::kHugePageWords * sizeof(Word) * tbb::this_task_arena::max_concurrency();
  const std::size_t more_slots =
      std::min(kMostSlots - slots_.size(),
               slots_.size() < kThriftySlots
                   ? slots_.size()
                   : slots_.size() / 3 / Pages::kHugePageWords * Pages::kHugePageWords);
  const std::size_t more_bytes = more_slots * sizeof(Word);
  if (room_at(kUsualLoad) == 0 && more_slots != 0 &&
      budget.affords(more_bytes + std::min(more_bytes, slack))) {
    grow_table(slots_.size() + more_slots, budget);
  }
  std::size_t room = room_at(kUsualLoad) > 0 ? room_at(kUsualLoad) : room_at(kLastLoad);
  if (room == 0) throw slots_.size() == kMostSlots ? Stop::StateLimit : Stop::MemoryLimit;

  const std::size_t state_bytes = width_ * sizeof(Word);
  room = std::min(room, std::max<std::size_t>(kStateGrantBytes / state_bytes, kBlockStates));
  // Memory is touched a huge page at a time.
  while (!budget.affords(room * state_bytes + Pages::kHugePageWords * sizeof(Word))) {
    room /= 2;
    if (room < kBlockStates) throw Stop::MemoryLimit;
  }
  const std::size_t words = (reserved_ + room) * width_;
  if (words > states_.size()) states_.extend(std::bit_ceil(words));
  capacity_ = static_cast<StateIndex>(reserved_ + room);
}

void StateSet::grow_table(std::size_t size, const Budget& budget) {
  Pages old(size);
  old.swap(slots_);

  Word* const slots = slots_.data();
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
        std::size_t at = home(slot);
        at += sum_over_line(slots + at, [](Word other) { return other != kEmpty; });
        for (Word seen = kEmpty; !claim(slots[at = wrapped(at, size)], seen, slot); seen = kEmpty)
          ++at;
      }
    }
    old.discard(first, part);
  });
}

}  // namespace tsafe
