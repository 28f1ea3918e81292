#include "checker/history/transactions/versions.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <tuple>

#include "checker/history/transactions/in_parallel.h"

namespace tsafe::txn {
namespace {

struct Access {
  TxnId txn;
  std::uint32_t step;
};

using Flaws = std::array<std::optional<Flaw>, Flaw::kKinds>;

void note(Flaws& flaws, const Flaw& flaw) {
  std::optional<Flaw>& first = flaws[flaw.kind];
  if (!first || flaw.step < first->step) first = flaw;
}

// Works on one key after another.
class Observer {
 public:
  explicit Observer(const Transactions& txns) : txns_(txns), steps_(txns.steps) {}

  // `accesses` are in the order of their steps.
  void observe(KeyVersions& key, std::span<const Access> accesses) {
    key_ = &key;
    writes_.clear();
    flawed_ = false;
    unrepeated_.reset();
    key.versions.reserve(1 + count(accesses, [&](Access a) { return steps_[a.step].writes_last; }));
    key.reads.reserve(accesses.size() + 1 - key.versions.capacity());
    key.versions.emplace_back();
    for (auto begin = accesses.begin(), end = begin; begin != accesses.end(); begin = end) {
      end = std::find_if(begin, accesses.end(), [&](Access a) { return a.txn != begin->txn; });
      add_transaction({begin, end});
    }
    if (key.reads.empty()) return;
    std::sort(writes_.begin(), writes_.end(), [](const Write& a, const Write& b) {
      return std::tie(a.value, a.standing, a.step) < std::tie(b.value, b.standing, b.step);
    });
    if (txns_.lists) {
      trace_lists();
    } else {
      for (Read& read : key.reads) trace_register(read);
    }
    std::sort(key.reads.begin(), key.reads.end(), [](const Read& a, const Read& b) {
      return std::tie(a.version, a.step) < std::tie(b.version, b.step);
    });
    // These would only echo a graver flaw.
    if (flawed_) return;
    if (unrepeated_) note(flaws, *unrepeated_);
    find_lost_updates();
  }

  Flaws flaws;

 private:
  struct Write {
    enum Standing : std::uint8_t { Last, Earlier, Failed };

    Value value;
    TxnId txn;
    std::uint32_t step;
    std::uint32_t version;
    Standing standing;
  };

  void flag(Flaw::Kind kind, const Read& read, Value value, TxnId other = kNone,
            TxnId third = kNone) {
    flawed_ = true;
    note(flaws, {kind, read.reader, read.step, value, other, third});
  }

  void add_transaction(std::span<const Access> accesses) {
    const TxnId txn = accesses[0].txn;
    const bool failed = txns_[txn].failed();
    const bool writes = any(accesses, [&](Access a) { return steps_[a.step].writes; });
    const std::uint32_t own = writes && !failed ? key_->versions.size() : kNone;
    const Step* earlier = nullptr;
    for (const auto [same, at] : accesses) {
      const Step& step = steps_[at];
      if (step.writes) {
        writes_.push_back({step.value, txn, at, own,
                           failed             ? Write::Failed
                           : step.writes_last ? Write::Last
                                              : Write::Earlier});
        if (step.writes_last && !failed) key_->versions.push_back({txn, at});
        continue;
      }
      const Read read{txn, at, kNone, own};
      if (step.own > 0 && !shows_own_writes(step)) {
        flag(Flaw::OwnWrite, read, writes_.back().value);
      } else if (step.own == 0 || txns_.lists) {
        if (earlier != nullptr && !unrepeated_ && !repeats(*earlier, step))
          unrepeated_ = {Flaw::NonRepeatable, txn, at, earlier->value};
        earlier = &step;
        key_->reads.push_back(read);
      }
    }
  }

  [[nodiscard]] bool shows_own_writes(const Step& read) const {
    if (!txns_.lists) return read.value == writes_.back().value;
    const std::span<const Value> items = appended_in(txns_, read);
    return items.size() >= read.own &&
           std::equal(items.end() - read.own, items.end(), writes_.end() - read.own,
                      [](Value item, const Write& write) { return item == write.value; });
  }

  // Lists of equal length that differ are incompatible anyway.
  [[nodiscard]] bool repeats(const Step& a, const Step& b) const {
    return txns_.lists ? a.value.items().size() - a.own == b.value.items().size() - b.own
                       : a.value == b.value;
  }

  [[nodiscard]] std::span<const Write> writes_of(Value value) const {
    const auto begin = std::partition_point(writes_.begin(), writes_.end(),
                                            [&](const Write& w) { return w.value < value; });
    return {begin, std::partition_point(begin, writes_.end(),
                                        [&](const Write& w) { return w.value == value; })};
  }

  void trace_register(Read& read) {
    const Step& step = steps_[read.step];
    int candidates = step.value == txns_.keys[step.key].initial ? 1 : 0;
    if (candidates == 1) read.version = 0;
    const std::span<const Write> writes = writes_of(step.value);
    for (const Write& write : writes) {
      if (write.txn == read.reader) continue;
      if (write.standing == Write::Last) {
        read.version = ++candidates == 1 ? write.version : kNone;
        key_->repeats |= candidates > 1;
      } else if (candidates == 0) {
        return flag(write.standing == Write::Failed ? Flaw::Aborted : Flaw::Intermediate, read,
                    step.value, write.txn);
      }
      if (candidates > 1 || write.standing != Write::Last) return;
    }
    if (candidates == 0) flag(writes.empty() ? Flaw::Garbage : Flaw::Future, read, step.value);
  }

  // Whether every element has a writer that may have committed. Leaves one in `elements_`.
  bool trace_elements(const Read& read) {
    elements_.clear();
    uses_.assign(writes_.size(), 0);
    const std::span<const Value> items = appended_in(txns_, steps_[read.step]);
    for (const Value item : items) {
      const std::span<const Write> writes = writes_of(item);
      const std::size_t used = writes.empty() ? 0 : uses_[writes.data() - writes_.data()]++;
      if (used >= writes.size()) {
        flag(writes.empty() ? Flaw::Garbage : Flaw::Duplicate, read, item);
      } else if (writes[used].standing == Write::Failed) {
        flag(Flaw::Aborted, read, item, writes[used].txn);
      } else {
        elements_.push_back(writes.data());
        key_->repeats |= writes.size() > 1 && writes[1].standing != Write::Failed;
      }
    }
    return elements_.size() == items.size();
  }

  void trace_lists() {
    const auto length = [&](const Read& read) { return steps_[read.step].value.items().size(); };
    const Read longest =
        *std::max_element(key_->reads.begin(), key_->reads.end(),
                          [&](const Read& a, const Read& b) { return length(a) < length(b); });
    key_->longest = longest.step;
    key_->longest_reader = longest.reader;
    const std::span<const Value> whole = steps_[longest.step].value.items();
    const std::span<const Value> start = txns_.keys[steps_[longest.step].key].initial.items();
    bool sound = true;
    for (const Read& read : key_->reads) {
      const std::span<const Value> items = steps_[read.step].value.items();
      if (items.size() < start.size() || !std::equal(start.begin(), start.end(), items.begin())) {
        flag(Flaw::Garbage, read, steps_[read.step].value);
      } else if (std::equal(items.begin(), items.end(), whole.begin())) {
        continue;
      } else if (trace_elements(read) && trace_elements(longest)) {
        flag(Flaw::Incompatible, read, steps_[longest.step].value, longest.reader);
      }
      sound = false;
    }
    if (trace_elements(longest) && sound && !key_->repeats && order_versions(longest)) {
      for (Read& read : key_->reads) place_list_read(read);
    }
  }

  // Puts the versions that the longest list shows first, and numbers them anew.
  bool order_versions(const Read& longest) {
    numbers_.assign(key_->versions.size(), kNone);
    numbers_[0] = 0;
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const Write& write = *elements_[i];
      const Write* const before = i == 0 ? nullptr : elements_[i - 1];
      const bool continues = before != nullptr && before->txn == write.txn;
      if (before != nullptr && !continues && before->standing != Write::Last) {
        flag(Flaw::Interleaved, longest, write.value, before->txn, write.txn);
        return false;
      }
      if (steps_[write.step].own != (continues ? steps_[before->step].own + 1U : 0U)) {
        flag(Flaw::Scrambled, longest, write.value, write.txn);
        return false;
      }
      if (!continues) numbers_[write.version] = key_->ordered++;
    }
    std::uint32_t unseen = key_->ordered;
    unordered_ = key_->versions;
    for (std::size_t version = 0; version < numbers_.size(); ++version) {
      if (numbers_[version] == kNone) numbers_[version] = unseen++;
      key_->versions[numbers_[version]] = unordered_[version];
    }
    return true;
  }

  void place_list_read(Read& read) {
    const Step& step = steps_[read.step];
    const std::size_t seen = appended_in(txns_, step).size() - step.own;
    if (read.own != kNone) read.own = numbers_[read.own];
    read.version = seen == 0 ? 0 : numbers_[elements_[seen - 1]->version];
    if (read.own <= read.version) {
      flag(Flaw::Future, read,
           (*std::find_if(elements_.begin(), elements_.end(), [&](const Write* write) {
             return write->txn == read.reader;
           }))->value);
    } else if (seen > 0 && elements_[seen - 1]->standing != Write::Last) {
      flag(Flaw::Intermediate, read, elements_[seen - 1]->value, elements_[seen - 1]->txn);
    }
  }

  void find_lost_updates() {
    const Read* updater = nullptr;
    for (const Read& read : key_->reads) {
      if (read.own == kNone || read.version == kNone) continue;
      if (updater != nullptr && updater->version == read.version && updater->own != read.own)
        flag(Flaw::LostUpdate, read, steps_[read.step].value, updater->reader);
      updater = &read;
    }
  }

  const Transactions& txns_;
  const std::vector<Step>& steps_;
  KeyVersions* key_ = nullptr;
  bool flawed_ = false;
  std::optional<Flaw> unrepeated_;
  std::vector<Write> writes_;
  std::vector<const Write*> elements_;
  std::vector<std::uint32_t> uses_;
  std::vector<std::uint32_t> numbers_;
  std::vector<Version> unordered_;
};

}  // namespace

Versions versions_of(const Transactions& txns, const Budget& budget) {
  std::vector<std::uint32_t> starts(txns.keys.size() + 2);
  for (const Step& step : txns.steps) ++starts[step.key + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Access> accesses(txns.steps.size());
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    for (std::uint32_t at = txns[txn].begin; at < txns[txn].end; ++at)
      accesses[starts[txns.steps[at].key + 1]++] = {txn, at};
  }

  Versions result{std::vector<KeyVersions>(txns.keys.size())};
  Flaws flaws;
  std::mutex mutex;
  in_parallel(txns.keys.size(), txns.size(), [&](KeyId begin, KeyId end) {
    Observer observer(txns);
    for (KeyId key = begin; key < end; ++key) {
      if (key % 64 == 0) budget.check();
      observer.observe(result.keys[key],
                       std::span(accesses).subspan(starts[key], starts[key + 1] - starts[key]));
    }
    const std::scoped_lock lock(mutex);
    for (const std::optional<Flaw>& flaw : observer.flaws) {
      if (flaw) note(flaws, *flaw);
    }
  });
  for (const std::optional<Flaw>& flaw : flaws) {
    if (flaw) result.flaws.push_back(*flaw);
  }
  result.repeats = any(result.keys, [](const KeyVersions& key) { return key.repeats; });
  return result;
}

}  // namespace tsafe::txn
