#include "checker/explore/outbox.h"

namespace tsafe {

constexpr std::size_t kRecentStates = 1 << 15;

Outbox::Outbox(const Ranks& ranks, const State& known)
    : rank_(ranks.rank()), width_(known.size()), packets_(ranks.size()) {
  if (ranks.size() == 1) return;
  for (std::size_t i = 0; i < kRecentStates; ++i)
    recent_.insert(recent_.end(), known.begin(), known.end());
}

std::span<Word> Outbox::sort_out(std::span<Word> states) {
  if (packets_.size() == 1) return states;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < states.size(); at += width_) {
    const Word* const state = &states[at];
    Word hash = 0;
    for (std::size_t i = 0; i < width_; ++i) hash = scramble(hash ^ hash >> 32 ^ state[i]);
    const std::size_t owner = (scramble(hash) >> 32) * packets_.size() >> 32;
    Word* const recent = &recent_[(hash >> 32) % kRecentStates * width_];
    if (owner == rank_) {
      copy_words(state, &states[kept], width_);
      kept += width_;
    } else if (!same_words(state, recent, width_)) {
      copy_words(state, recent, width_);
      packets_[owner].insert(packets_[owner].end(), state, state + width_);
    }
  }
  return states.first(kept);
}

void Outbox::empty_into(std::vector<Packet>& packets) {
  for (std::size_t to = 0; to < packets.size(); ++to) {
    packets[to].insert(packets[to].end(), packets_[to].begin(), packets_[to].end());
    packets_[to].clear();
  }
}

}  // namespace tsafe
