// A log whose replication is spelt out: the leader appends, followers copy, and a record counts
// once a majority has it. With one replica this is a plain write-ahead log.
#pragma once

#include <algorithm>

#include "models/parts/group.h"
#include "models/parts/log.h"

namespace tsafe {

template <class Txn>
class ReplicatedLog {
 public:
  ReplicatedLog(Actor name, All<Follower> followers, All<Txn> transactions, int records_each,
                bool coarse = false)
      : log_(transactions, records_each), group_(name, followers, log_.positions(), coarse) {}

  [[nodiscard]] const Group& group() const { return group_; }

  // The transaction's last record: at the leader, and among those that count.
  [[nodiscard]] Entry written(Txn txn) const { return log_.last_entry(txn); }
  [[nodiscard]] Entry durable(Txn txn) const { return log_.last_entry(txn, chosen()); }

  [[nodiscard]] bool has(Entry entry, Txn txn) const {
    return any(All<int>(log_.length()),
               [&](int i) { return log_[i].txn == txn && log_[i].entry == entry; });
  }

  void append(Entry entry, Txn txn) {
    log_.append(entry, txn);
    group_.leader.prefix = log_.length();
  }

  template <class LoseMemory, class Recover>
  void steps(Faults& faults, const LoseMemory& lose_memory, const Recover& recover) {
    for (const Follower f : group_.follower.ids()) {
      Replica& replica = group_.follower[f];
      const bool behind = replica.up() && replica.prefix < log_.length();
      step("replicate", {group_.name, f}, group_.leading() && behind, [&] {
        say("copies the {} of {}", log_[replica.prefix].entry, log_[replica.prefix].txn);
        receives(group_.leader.prefix, "record");
        replica.prefix += 1;
        if (group_.coarse) spread_what_is_chosen();
      });
    }
    if (faults.crashes + faults.kills == 0) return;
    group_.fault_steps(faults, true, lose_memory);
    group_.takeover_steps([&](Follower /*old_leader*/) {
      adopt_longest_log();
      recover();
    });
  }

 private:
  // A killed replica's copy still counts.
  [[nodiscard]] int chosen() const {
    int length = log_.length();
    while (!group_.majority([&](const Replica& replica) { return replica.prefix >= length; }))
      --length;
    return length;
  }

  // No successor can lose these records, so a replica that lacks them is only slower.
  void spread_what_is_chosen() {
    const int length = chosen();
    for (const Follower f : group_.follower.ids())
      group_.follower[f].prefix = std::max<int>(group_.follower[f].prefix, length);
  }

  // The longest of some live majority that includes the successor. Its higher ballot voids the
  // rest.
  void adopt_longest_log() {
    const int length = group_.leader.prefix + choose(log_.length() - group_.leader.prefix + 1);
    require(group_.majority([&](const Replica& r) { return r.up() && r.prefix <= length; }) &&
            group_.count([&](const Replica& r) { return r.up() && r.prefix == length; }) > 0);
    if (length < log_.length())
      say("adopts a log without the last {} of its records", log_.length() - length);
    log_.truncate(length);
    group_.leader.prefix = length;
    for (const Follower f : group_.follower.ids()) {
      group_.follower[f].prefix = std::min<int>(group_.follower[f].prefix, length);
    }
  }

  Log<Txn> log_;
  Group group_;
};

}  // namespace tsafe
