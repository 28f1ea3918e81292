// Every level and the timestamps, straight from their definitions, by trying everything.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "checker/history/transactions/levels.h"
#include "checker/ids.h"
#include "traces/history.h"

namespace tsafe::test {

using Cell = std::vector<int>;  // A register holds one element, or none.

struct PlainStep {
  bool writes;
  int key;
  Cell value;
};

struct PlainTxn {
  int process = 0;
  int call = 0;
  int ret = 0;
  Outcome outcome = Outcome::Ok;
  std::vector<PlainStep> steps;
  std::optional<int> read_ts;
  std::optional<int> commit_ts;

  [[nodiscard]] bool ok() const { return outcome == Outcome::Ok; }
  [[nodiscard]] Cell written(int key) const {
    Cell values;
    for (const PlainStep& step : steps) {
      if (step.writes && step.key == key) values.push_back(step.value[0]);
    }
    return values;
  }
  [[nodiscard]] bool writes(int key) const { return !written(key).empty(); }
  [[nodiscard]] bool writes() const {
    return any(steps, [](const PlainStep& step) { return step.writes; });
  }
  [[nodiscard]] bool clashes(const PlainTxn& other) const {
    return any(steps, [&](const PlainStep& step) { return step.writes && other.writes(step.key); });
  }
};

struct PlainHistory {
  bool lists = false;
  Cell initial;
  std::vector<PlainTxn> txns;  // By call.

  [[nodiscard]] Cell applied(Cell cell, const Cell& written) const {
    if (!lists) return written.empty() ? cell : Cell{written.back()};
    cell.insert(cell.end(), written.begin(), written.end());
    return cell;
  }
};

class BruteForce {
 public:
  BruteForce(const PlainHistory& history, const txn::Level& level)
      : history_(history), txns_(history.txns), level_(level) {}

  bool level_holds() {
    return any_commits([&] {
      do {
        if (all(All<int>(size()), [&](int at) { return fits(at); }) && sees_wholes()) return true;
      } while (std::next_permutation(order_.begin(), order_.end()));
      return false;
    });
  }

  // Given timestamps are multiples of four, which leaves room between them.
  bool stamps_hold(int most) {
    return any_commits([&] {
      std::erase_if(order_, [&](int txn) { return !txns_[txn].writes(); });
      stamps_.assign(txns_.size(), 0);
      return choose_stamps(0, most);
    });
  }

 private:
  using enum txn::Isolation;
  using ReadTest = std::function<bool(const PlainStep& read, const Cell& own)>;

  [[nodiscard]] int size() const { return static_cast<int>(order_.size()); }

  bool any_commits(const std::function<bool()>& test) {
    for (unsigned chosen = 0; chosen < 1U << txns_.size(); ++chosen) {
      order_.clear();
      bool possible = true;
      for (int txn = 0; txn < std::ssize(txns_); ++txn) {
        const bool commits = (chosen >> txn & 1) != 0;
        possible &= txns_[txn].outcome == Outcome::Info || commits == txns_[txn].ok();
        if (commits) order_.push_back(txn);
      }
      if (possible && test()) return true;
    }
    return false;
  }

  [[nodiscard]] bool precedes(int a, int b) const {
    if (!txns_[a].ok() || level_.precedence == txn::Precedence::None) return false;
    return (a < b && txns_[a].process == txns_[b].process) ||
           (level_.precedence == txn::Precedence::RealTime && txns_[a].ret < txns_[b].call);
  }

  // After the first `count` commits.
  [[nodiscard]] Cell state(int key, int count) const {
    Cell cell = history_.initial;
    for (int at = 0; at < count; ++at)
      cell = history_.applied(cell, txns_[order_[at]].written(key));
    return cell;
  }

  [[nodiscard]] bool all_reads(int txn, const ReadTest& test) const {
    PlainTxn so_far;
    for (const PlainStep& step : txns_[txn].steps) {
      if (!step.writes && txns_[txn].ok() && !test(step, so_far.written(step.key))) return false;
      so_far.steps.push_back(step);
    }
    return true;
  }

  [[nodiscard]] bool fits(int at) const {
    const int txn = order_[at];
    const auto from = [&](int snapshot) {
      for (int other = snapshot; other < size(); ++other) {
        if (precedes(order_[other], txn) ||
            (other < at && txns_[order_[other]].clashes(txns_[txn])))
          return false;
      }
      return all_reads(txn, [&](const PlainStep& read, const Cell& own) {
        if (level_.isolation == Uncommitted) return is_dirty_read(at, read, own);
        const auto shows = [&](int count) {
          return read.value == history_.applied(state(read.key, count), own);
        };
        return level_.isolation >= Snapshot || !own.empty() ? shows(snapshot)
                                                            : any(All<int>(at + 1), shows);
      });
    };
    return level_.isolation == Snapshot ? any(All<int>(at + 1), from) : from(at);
  }

  [[nodiscard]] bool is_dirty_read(int at, const PlainStep& read, const Cell& own) const {
    Cell dirty;
    for (int other = 0; other < std::ssize(txns_); ++other) {
      if (other == order_[at] ||
          (history_.lists && std::count(order_.begin(), order_.end(), other) > 0))
        continue;
      for (const int value : txns_[other].written(read.key)) dirty.push_back(value);
    }
    if (!history_.lists) {
      if (!own.empty()) return read.value == Cell{own.back()};
      return read.value == history_.initial ||
             any(dirty, [&](int value) { return read.value == Cell{value}; });
    }
    const Cell whole = state(read.key, txns_[order_[at]].writes(read.key) ? at : size());
    const std::size_t others = read.value.size() - std::min(read.value.size(), own.size());
    for (unsigned erased = 0; erased < 1U << others; erased += 1U << history_.initial.size()) {
      Cell clean;
      Cell left = dirty;
      bool possible = true;
      for (std::size_t i = 0; i < read.value.size(); ++i) {
        const auto found = std::find(left.begin(), left.end(), read.value[i]);
        if ((erased >> i & 1) == 0) {
          clean.push_back(read.value[i]);
        } else if (found != left.end()) {
          left.erase(found);
        } else {
          possible = false;
        }
      }
      const bool starts = clean.size() >= history_.initial.size() && clean.size() <= whole.size() &&
                          std::equal(clean.begin(), clean.end(), whole.begin());
      if (possible && (own.empty() ? starts : clean == history_.applied(whole, own))) return true;
    }
    return false;
  }

  // A read, and how many commits came before the state that it shows.
  struct Look {
    int at;
    int key;
    std::vector<int> counts;
    int count = 0;
  };

  bool sees_wholes() {
    if (level_.isolation != Atomic && level_.isolation != Causal) return true;
    looks_.clear();
    for (int at = 0; at < size(); ++at) {
      std::ignore = all_reads(order_[at], [&](const PlainStep& read, const Cell& own) {
        if (!own.empty() && !history_.lists) return true;
        Look& look = looks_.emplace_back(Look{at, read.key});
        for (int count = 0; count <= at; ++count) {
          if ((count == 0 || txns_[order_[count - 1]].writes(read.key)) &&
              read.value == history_.applied(state(read.key, count), own))
            look.counts.push_back(count);
        }
        return true;
      });
    }
    return choose_sources(0);
  }

  bool choose_sources(std::size_t next) {
    if (next < looks_.size()) {
      return any(looks_[next].counts,
                 [&](int count) { return looks_[next].count = count, choose_sources(next + 1); });
    }
    std::vector<unsigned> seen(size());
    for (int at = 0; at < size(); ++at) {
      for (int other = 0; other < at; ++other) {
        const bool reads = any(looks_, [&](const Look& look) {
          return look.at == at && txns_[order_[other]].writes(look.key) &&
                 (history_.lists ? other < look.count : other + 1 == look.count);
        });
        if (reads || precedes(order_[other], order_[at]))
          seen[at] |= 1U << other | (level_.isolation == Causal ? seen[other] : 0);
      }
    }
    return !any(looks_, [&](const Look& look) {
      return any(All<int>(size()), [&](int other) {
        return other >= look.count && (seen[look.at] >> other & 1) != 0 &&
               txns_[order_[other]].writes(look.key);
      });
    });
  }

  bool choose_stamps(int next, int most) {
    if (next == size()) return stamps_fit();
    const std::optional<int> given = txns_[order_[next]].commit_ts;
    for (int stamp = given.value_or(-3); stamp <= given.value_or(most + 3); ++stamp) {
      stamps_[order_[next]] = stamp;
      if (choose_stamps(next + 1, most)) return true;
    }
    return false;
  }

  [[nodiscard]] bool stamps_fit() const {
    std::vector<int> writers = order_;
    std::sort(writers.begin(), writers.end(),
              [&](int a, int b) { return stamps_[a] < stamps_[b]; });
    for (const int a : writers) {
      for (const int b : writers) {
        if (a != b && stamps_[a] == stamps_[b] && txns_[a].clashes(txns_[b])) return false;
        if (level_.precedence == txn::Precedence::RealTime && precedes(a, b) &&
            stamps_[a] >= stamps_[b])
          return false;
      }
    }
    return all(All<int>(static_cast<int>(txns_.size())), [&](int id) {
      const PlainTxn& txn = txns_[id];
      const std::optional<int> commit = txn.writes() ? stamps_[id] : txn.commit_ts;
      if (!txn.read_ts && (level_.isolation != Serial || !commit)) return true;
      return all_reads(id, [&](const PlainStep& read, const Cell& own) {
        if (!own.empty() && !history_.lists) return true;
        if (txn.writes(read.key) && txn.read_ts != txn.commit_ts && commit <= txn.read_ts)
          return false;
        Cell then = history_.initial;
        Cell at_commit = history_.initial;
        for (const int writer : writers) {
          const Cell written = txns_[writer].written(read.key);
          const bool itself = writer == id && txn.read_ts == txn.commit_ts;
          if (txn.read_ts ? stamps_[writer] <= *txn.read_ts && !itself : stamps_[writer] < *commit)
            then = history_.applied(then, written);
          if (stamps_[writer] < commit) at_commit = history_.applied(at_commit, written);
        }
        return read.value == history_.applied(then, own) && (own.empty() || then == at_commit);
      });
    });
  }

  const PlainHistory& history_;
  const std::vector<PlainTxn>& txns_;
  txn::Level level_;
  std::vector<int> order_;  // Those that commit.
  std::vector<Look> looks_;
  std::vector<int> stamps_;
};

}  // namespace tsafe::test
