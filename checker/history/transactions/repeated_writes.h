// Reads of a register whose value several transactions wrote.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "checker/history/transactions/choices.h"

namespace tsafe::txn {

class RepeatedWrites {
 public:
  explicit RepeatedWrites(const Polygraph& polygraph);

  bool refine(Choices& choices);

  // At read-atomic and causal, each such read chooses its source outright: the version, and the
  // literal that says so.
  [[nodiscard]] std::pair<std::uint32_t, Literal> source_of(const Read& read,
                                                            const Choices& choices) const;

 private:
  [[nodiscard]] std::span<const std::uint32_t> candidates_for(const Step& read) const;
  [[nodiscard]] bool may_see(const Read& read, TxnId writer) const;
  bool choose_source(const Read& read, Choices& choices);
  bool require_earlier(const Read& read, Choices& choices);
  bool require_newest(const Read& read, std::span<const Version> by_place, Choices& choices);
  void require_between(const Read& read, TxnId wrong, Choices& choices);

  const Polygraph& polygraph_;
  const Transactions& txns_;
  std::vector<KeyId> keys_;
  absl::flat_hash_map<std::pair<KeyId, Value>, std::vector<std::uint32_t>> candidates_;
  absl::flat_hash_set<std::pair<std::uint32_t, TxnId>> required_;  // By step and wrong writer.
  absl::flat_hash_map<std::uint32_t, std::vector<std::pair<std::uint32_t, Literal>>> sources_;
};

}  // namespace tsafe::txn
