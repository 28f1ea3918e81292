// A history of transactions as flat arrays, with its keys numbered and its times ranked.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "checker/budget.h"
#include "checker/history/problem.h"
#include "checker/history/transactions/levels.h"

namespace tsafe::txn {

using TxnId = std::uint32_t;
using KeyId = std::uint32_t;
using Stamp = std::uint32_t;  // The rank of a database's timestamp among all that it gave.
inline constexpr std::uint32_t kNone = ~std::uint32_t{0};

inline constexpr const char* kListAppend = "list-append";
inline constexpr const char* kRwRegister = "rw-register";

struct Step {
  Value value;
  KeyId key;
  std::uint32_t own : 30;  // How often its transaction has written this key before it.
  bool writes : 1;
  bool writes_last : 1;  // Its transaction does not write the key again.

  [[nodiscard]] bool reads_others() const { return !writes && own == 0; }
};

struct Transaction {
  const Operation* operation;
  std::uint32_t begin;  // Its steps. Reads are kept only if it is known to have committed.
  std::uint32_t end;
  Instant call;            // Without real time, these two are only the file's order.
  Instant ret;             // Never, unless it is known to have committed.
  TxnId previous = kNone;  // The last of its process that is known to have committed.
  Stamp read_ts = kNone;
  Stamp commit_ts = kNone;
  Outcome outcome;
  bool writes = false;

  [[nodiscard]] bool known() const { return outcome == Outcome::Ok; }
  [[nodiscard]] bool failed() const { return outcome == Outcome::Fail; }
};

struct Key {
  Value name;
  Value initial;
};

struct Transactions {
  const History* history = nullptr;
  bool lists = false;                   // Writes append.
  Precedence knows = Precedence::None;  // The most that a level may ask for.
  bool has_sessions = false;
  Stamp stamps = 0;              // How many distinct timestamps there are.
  bool cut_by_time = false;      // See project().
  std::vector<Transaction> all;  // In the file's order.
  std::vector<Step> steps;
  std::vector<Key> keys;

  [[nodiscard]] TxnId size() const { return static_cast<TxnId>(all.size()); }
  const Transaction& operator[](TxnId txn) const { return all[txn]; }
  [[nodiscard]] std::span<const Step> steps_of(TxnId txn) const {
    return std::span(steps).subspan(all[txn].begin, all[txn].end - all[txn].begin);
  }
  // Whether one process ran both, and had the first commit before it began the second.
  [[nodiscard]] bool in_session(TxnId a, TxnId b) const {
    return a < b && all[a].known() && all[b].previous != kNone &&
           all[a].operation->process == all[b].operation->process;
  }
  [[nodiscard]] bool supports(const Level& level) const {
    return level.precedence == Precedence::Session ? has_sessions : level.precedence <= knows;
  }
  // Sets `own`, `writes_last` and Transaction::writes from the rest.
  void count_own_writes();
};

// The transactional workload that the history's values suggest, if any. Steps that are spelt `read`
// and `write` suggest one only if `spelt_out`.
std::string workload_suggested_by(const History& history, bool spelt_out);

// The steps as the client last recorded them.
std::span<const Value> recorded_steps(const Operation& operation);
// The key of a recorded step. Under an operation's own key, it is the pair of both.
Value key_of(const History& history, const Operation& operation, Value step);

struct Reading {
  bool lists = false;
  Clock clock;
  Value initial = Value::null();
  bool timestamps = true;
};

// Throws InputError.
Transactions transactions_of(const History& history, const Reading& reading);

}  // namespace tsafe::txn
