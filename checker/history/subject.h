// A history made ready for checking: its workload, clock and level chosen, and its operations
// validated.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checker/history/transactions/transactions.h"
#include "checker/history/workload.h"
#include "traces/decimal.h"
#include "traces/interpretation.h"

namespace tsafe {

// The operations on one key, in the file's order. Each key is an object of its own.
struct Part {
  Value key;
  Value initial;
  std::vector<const Operation*> operations;
};

// Those of objects, then those of transactions.
std::vector<std::string> workload_names(const Workloads& workloads);

// Some writers leave out null. But if no read returns a value, it more likely has another name.
// Throws InputError.
void require_results(const History& history);

// With neither a workload nor transactions, it is a bank's history, or empty.
struct Subject {
  // Rewrites the history's functions and keys. Throws InputError.
  Subject(History& history, const Interpretation& given, const Workloads& workloads);

  const History& history;
  Interpretation chosen;  // With nothing left to infer.
  Clock clock;

  std::shared_ptr<const Workload> workload;
  std::vector<Part> parts;

  std::optional<txn::Transactions> transactions;
  txn::Reading reading;
  bool every_level = false;

  std::optional<Decimal> total;

 private:
  void prepare_objects(History& history, Value initial, const Workloads& workloads);
  void prepare_transactions(Value initial);
};

}  // namespace tsafe
