#include "checker/history/transactions/proof.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <numeric>
#include <optional>

#include "checker/history/transactions/store.h"

namespace tsafe::txn {
namespace {

// Each check throws one.
struct Wrong {
  TxnId txn;
  const char* flaw;
};

class Verifier {
 public:
  Verifier(const Proof& proof, const Transactions& txns, const Budget& budget)
      : proof_(proof),
        txns_(txns),
        budget_(budget),
        isolation_(proof.level.isolation),
        begins_(txns.size(), kAborted),
        commits_(txns.size(), kAborted) {}

  void run() {
    take_order();
    check_precedence();
    store_.emplace(txns_, committed_, commits_);
    if (isolation_ < Isolation::Snapshot) index_writes();
    const TxnId wrong = first_where(txns_, [&](TxnId txn) {
      return commits_[txn] != kAborted &&
             !all(txns_.steps_of(txn), [&](const Step& step) { return allowed(txn, step); });
    });
    if (wrong != kNone) throw Wrong{wrong, "cannot take its steps at that point"};
    if (isolation_ == Isolation::Atomic) check_atomic_reads();
    if (isolation_ == Isolation::Causal) check_causal_reads();
  }

 private:
  using Write = std::pair<KeyId, Value>;
  struct Writers {
    Time first_commit = kAborted;  // Of those whose last write it is.
    TxnId one = kNone;
    bool several = false;
    std::size_t uncommitted = 0;
  };

  void take_order() {
    for (Time time = 0; time < proof_.order.size(); ++time) {
      const TxnId txn = proof_.order[time];
      if (txns_[txn].failed()) throw Wrong{txn, "failed, but is listed"};
      if (begins_[txn] != kAborted &&
          (isolation_ != Isolation::Snapshot || commits_[txn] != begins_[txn]))
        throw Wrong{txn, "is listed too often"};
      begins_[txn] = std::min(begins_[txn], time);
      commits_[txn] = time;
    }
    committed_.reserve(txns_.size());
    for (Time time = 0; time < proof_.order.size(); ++time) {
      if (commits_[proof_.order[time]] == time) committed_.push_back(proof_.order[time]);
    }
    for (TxnId txn = 0; txn < txns_.size(); ++txn) {
      if (txns_[txn].known() && commits_[txn] == kAborted)
        throw Wrong{txn, "committed, but is not listed"};
    }
  }

  void check_precedence() const {
    if (proof_.level.precedence == Precedence::None) return;
    Instant latest_call = 0;
    for (const TxnId txn : proof_.order) {
      const TxnId previous = txns_[txn].previous;
      if (previous != kNone && commits_[previous] > begins_[txn])
        throw Wrong{txn, "is listed before an earlier one of its process"};
      if (proof_.level.precedence == Precedence::RealTime && txns_[txn].ret < latest_call)
        throw Wrong{txn, "is listed after one that was called when it had returned"};
      latest_call = std::max(latest_call, txns_[txn].call);
    }
  }

  void index_writes() {
    if (txns_.lists && isolation_ != Isolation::Uncommitted) return;
    for (TxnId txn = 0; txn < txns_.size(); ++txn) {
      if (txns_.lists && commits_[txn] != kAborted) continue;
      for (const Step& step : txns_.steps_of(txn)) {
        if (!step.writes) continue;
        Writers& writers = writers_[{step.key, step.value}];
        if (step.writes_last) writers.first_commit = std::min(writers.first_commit, commits_[txn]);
        writers.several |= writers.one != kNone && writers.one != txn;
        writers.one = txn;
        writers.uncommitted += commits_[txn] == kAborted ? 1 : 0;
      }
    }
  }

  [[nodiscard]] Writers writers_of(KeyId key, Value value) const {
    const auto found = writers_.find(Write(key, value));
    return found == writers_.end() ? Writers() : found->second;
  }

  [[nodiscard]] bool allowed(TxnId txn, const Step& step) const {
    const Time commit = commits_[txn];
    if (step.writes) {
      return begins_[txn] == commit ||
             store_->before(step.key, begins_[txn]) == store_->before(step.key, commit);
    }
    if (isolation_ == Isolation::Uncommitted && txns_.lists) return allowed_dirty_list(txn, step);
    if (isolation_ >= Isolation::Snapshot || step.own > 0)
      return store_->yields(step, begins_[txn], commit);
    if (txns_.lists || isolation_ >= Isolation::Atomic) {
      const std::size_t seen = writes_seen(step);
      const std::span<const Time> times = store_->times(step.key);
      return seen <= store_->before(step.key, commit) && store_->yields(step, seen) &&
             (seen == 0 || seen == times.size() || times[seen - 1] != times[seen]);
    }
    const Writers writers = writers_of(step.key, step.value);
    return step.value == txns_.keys[step.key].initial ||
           (isolation_ == Isolation::Committed
                ? writers.first_commit < commit
                : writers.several || (writers.one != kNone && writers.one != txn));
  }

  // Without what the uncommitted appended, it must be a start of the final list.
  [[nodiscard]] bool allowed_dirty_list(TxnId txn, const Step& read) const {
    const std::span<const Value> start = txns_.keys[read.key].initial.items();
    const std::span<const Value> items = read.value.items();
    if (items.size() < start.size() + read.own ||
        !std::equal(start.begin(), start.end(), items.begin()))
      return false;
    std::span<const Value> written = store_->values(read.key);
    const std::size_t others = store_->before(read.key, commits_[txn]);
    const auto own = written.subspan(others, read.own);
    if (store_->has(read.key, txn, commits_[txn])) written = written.first(others);
    std::size_t seen = 0;
    absl::flat_hash_map<Value, std::size_t> dirty;
    for (const Value item : items.subspan(start.size(), items.size() - start.size() - read.own)) {
      if (seen < written.size() && item == written[seen]) {
        ++seen;
      } else if (++dirty[item] > writers_of(read.key, item).uncommitted) {
        return false;
      }
    }
    return read.own == 0 ||
           (seen == others && std::equal(own.begin(), own.end(), items.last(read.own).begin()));
  }

  // How many of the key's writes by others a read shows. Too many, if its source wrote none.
  [[nodiscard]] std::size_t writes_seen(const Step& read) const {
    if (txns_.lists)
      return read.value.items().size() - txns_.keys[read.key].initial.items().size() - read.own;
    const TxnId source = proof_.sources.at(&read - txns_.steps.data());
    if (source == kNone) return 0;
    const std::size_t seen = store_->before(read.key, commits_[source] + 1);
    return seen > 0 && store_->writers(read.key)[seen - 1] == source ? seen : kNone;
  }

  [[nodiscard]] bool sees_others(const Step& step) const {
    return !step.writes && (step.own == 0 || txns_.lists);
  }

  template <class Visit>
  void for_sources(TxnId txn, const Visit& visit) const {
    for (const Step& step : txns_.steps_of(txn)) {
      if (!sees_others(step)) continue;
      const auto seen = store_->writers(step.key).first(writes_seen(step));
      for (const TxnId source : txns_.lists || seen.empty() ? seen : seen.last(1)) visit(source);
    }
  }

  // When the first write that the read does not show commits.
  [[nodiscard]] Time first_missed(const Step& read) const {
    const std::span<const Time> times = store_->times(read.key);
    const std::size_t seen = writes_seen(read);
    return seen < times.size() ? times[seen] : kAborted;
  }

  void check_atomic_reads() const {
    absl::flat_hash_map<std::pair<std::uint32_t, KeyId>, Time> by_process;
    std::vector<Time> sources;
    for (const TxnId txn : committed_) {
      const std::uint32_t process = txns_[txn].operation->process;
      sources.clear();
      for_sources(txn, [&](TxnId source) { sources.push_back(commits_[source]); });
      std::sort(sources.begin(), sources.end());
      for (const Step& read : txns_.steps_of(txn)) {
        if (!sees_others(read)) continue;
        const Time missed = first_missed(read);
        const auto own = by_process.find(std::pair(process, read.key));
        if (txns_[txn].previous != kNone && own != by_process.end() && own->second >= missed)
          throw Wrong{txn, "misses a write of its own process"};
        const std::span<const Time> times = store_->times(read.key);
        if (std::any_of(std::lower_bound(sources.begin(), sources.end(), missed), sources.end(),
                        [&](Time t) { return std::binary_search(times.begin(), times.end(), t); }))
          throw Wrong{txn, "sees only a part of another"};
      }
      for (const Step& step : txns_.steps_of(txn)) {
        if (step.writes && txns_[txn].known()) by_process[{process, step.key}] = commits_[txn];
      }
    }
  }

  // A session at a time: whoever has seen one of its transactions has seen the earlier ones too.
  // Nobody is listed twice here, so a time is a place in `committed_`.
  void check_causal_reads() const {
    const std::size_t size = committed_.size();
    std::vector<std::uint32_t> session(size);       // When it starts.
    std::vector<std::uint32_t> last_to_miss(size);  // A write from this time or before.
    std::vector<Time> missed(size, kAborted);
    std::vector<std::uint32_t> sources;
    std::vector<std::size_t> starts{0};
    std::vector<std::uint32_t> ends(size);
    for (std::uint32_t time = 0; time < size; ++time) {
      const TxnId txn = committed_[time];
      const TxnId previous = txns_[txn].previous;
      session[time] = txns_[txn].known() && previous != kNone ? session[commits_[previous]] : time;
      ends[session[time]] = time;
      if (previous != kNone) sources.push_back(commits_[previous]);
      for_sources(txn, [&](TxnId source) { sources.push_back(commits_[source]); });
      starts.push_back(sources.size());
      for (const Step& read : txns_.steps_of(txn)) {
        if (sees_others(read)) missed[time] = std::min(missed[time], first_missed(read));
      }
      if (missed[time] < time) last_to_miss[missed[time]] = time;
    }
    std::partial_sum(last_to_miss.begin(), last_to_miss.end(), last_to_miss.begin(),
                     [](auto a, auto b) { return std::max(a, b); });

    std::vector<std::uint32_t> horizon(size);  // It has seen all of the session before this time.
    absl::flat_hash_map<KeyId, std::vector<Time>> writes;
    for (std::uint32_t first = 0; first < size; horizon[first++] = 0) {
      if (session[first] != first) continue;
      budget_.check();
      writes.clear();
      for (std::uint32_t time = first; time <= last_to_miss[ends[first]]; ++time) {
        std::uint32_t seen = 0;
        for (std::size_t i = starts[time]; i < starts[time + 1]; ++i)
          seen = std::max(seen, horizon[sources[i]]);
        horizon[time] = session[time] == first ? time + 1 : seen;
        if (seen <= missed[time] && session[time] != first) continue;
        const std::span<const Step> steps = txns_.steps_of(committed_[time]);
        for (const Step& read : steps) {
          const auto own = sees_others(read) ? writes.find(read.key) : writes.end();
          if (own == writes.end()) continue;
          const auto write =
              std::lower_bound(own->second.begin(), own->second.end(), first_missed(read));
          if (write != own->second.end() && *write < seen)
            throw Wrong{committed_[time], "misses a write that causally precedes it"};
        }
        for (const Step& step : steps) {
          if (step.writes && session[time] == first) writes[step.key].push_back(time);
        }
      }
    }
  }

  const Proof& proof_;
  const Transactions& txns_;
  const Budget& budget_;
  Isolation isolation_;
  std::vector<Time> begins_;
  std::vector<Time> commits_;
  std::vector<TxnId> committed_;
  std::optional<Store> store_;
  absl::flat_hash_map<Write, Writers> writers_;
};

}  // namespace

std::string flaw_in(const Proof& proof, const Transactions& txns, const Budget& budget) {
  try {
    Verifier(proof, txns, budget).run();
    return {};
  } catch (const Wrong& wrong) {
    return fmt::format("the transaction called on line {} {}", txns[wrong.txn].operation->call.line,
                       wrong.flaw);
  }
}

}  // namespace tsafe::txn
