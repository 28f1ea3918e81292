// Lists in which some element may come from several transactions. The longest read is cut into
// blocks, each of them all that one transaction appended, and a literal puts a transaction at a
// position. Each position has two instants: the slot, when the list has that length, and the gate,
// when it has last been read so.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "checker/history/transactions/choices.h"

namespace tsafe::txn {

class RepeatedAppends {
 public:
  // Adds the instants to the polygraph.
  explicit RepeatedAppends(Polygraph& polygraph);

  bool refine(Choices& choices);

  // The literals that place this transaction's appends now.
  [[nodiscard]] std::vector<Literal> places_of(TxnId txn, const Choices& choices) const;

 private:
  struct List {
    KeyId key;
    std::span<const Value> items;
    Point first;

    [[nodiscard]] Point slot(std::size_t position) const { return first + 2 * position; }
    [[nodiscard]] Point gate(std::size_t position) const { return slot(position) + 1; }
  };
  // The positions at which a transaction's block may start. Past the end, nobody read it.
  struct Range {
    std::size_t least = 0;
    std::size_t most;
  };

  [[nodiscard]] std::size_t seen_by(const Read& read) const;
  [[nodiscard]] std::vector<Range> ranges_in(const List& list) const;
  void encode(const List& list, Choices& choices);

  const Polygraph& polygraph_;
  const Transactions& txns_;
  std::vector<List> lists_;
  absl::flat_hash_map<TxnId, std::vector<Literal>> places_;
};

}  // namespace tsafe::txn
