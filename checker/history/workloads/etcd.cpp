// etcd's key-value API, as its robustness tests record it: ranges, and transactions of ranges, puts
// and deletes. The store starts empty at revision 1. A transaction that changes anything takes the
// next revision, and every response carries the current one.
#include <fmt/format.h>

#include <array>
#include <map>
#include <memory>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"

namespace tsafe {
namespace {

enum { Range, Txn };

std::int64_t number(Value object, std::string_view name) {
  const Value value = object.field(name);
  return value.is(Value::Kind::Integer) ? value.as_integer() : 0;
}

std::string text(Value object, std::string_view name) {
  const Value value = object.field(name);
  return std::string(value.text());
}

struct Entry {
  Value value;
  std::int64_t modified = 0;
  std::int64_t version = 0;

  auto operator<=>(const Entry&) const = default;
};

// One revision. Ranges can ask for earlier ones.
struct Revision {
  std::int64_t number = 1;
  std::map<std::string, Entry> entries;
  std::shared_ptr<const Revision> previous;

  Revision() = default;
  Revision(const Revision&) = default;
  Revision& operator=(const Revision&) = delete;
  // Without recursion, since the chain is as long as the history.
  ~Revision() {
    while (previous.use_count() == 1) previous = std::shared_ptr(previous->previous);
  }
};

bool range_matches(const Revision& store, Value request, Value response) {
  const std::string start = text(request, "Start");
  const std::string end = text(request, "End");
  const bool open_ended = end == std::string(1, '\0');
  const std::int64_t limit = number(request, "Limit");
  const std::span<const Value> returned = response.field("KVs").items();
  std::int64_t count = 0;
  for (auto at = store.entries.lower_bound(start); at != store.entries.end(); ++at, ++count) {
    const auto& [key, entry] = *at;
    if (end.empty() ? key != start : !open_ended && key >= end) break;
    if (limit > 0 && count >= limit) continue;
    if (count >= std::ssize(returned)) return false;
    const Value kv = returned[count];
    if (text(kv, "Key") != key || kv.field("Value") != entry.value ||
        number(kv, "ModRevision") != entry.modified ||
        (!kv.field("Version").absent() && number(kv, "Version") != entry.version)) {
      return false;
    }
  }
  return number(response, "Count") == count &&
         std::ssize(returned) == (limit > 0 ? std::min(limit, count) : count);
}

struct Etcd {
  static constexpr auto kName = "etcd";
  static constexpr std::array kFunctions{"range", "txn"};

  struct State {
    std::shared_ptr<const Revision> latest = std::make_shared<Revision>();

    bool operator<(const State& other) const {
      const Revision* a = latest.get();
      const Revision* b = other.latest.get();
      if (a->number != b->number) return a->number < b->number;
      for (; a != b; a = a->previous.get(), b = b->previous.get()) {
        if (a->entries != b->entries) return a->entries < b->entries;
      }
      return false;
    }
  };

  static std::string fault_in(const Operation& operation) {
    const Value request = operation.input.field(operation.function == Range ? "Range" : "Txn");
    if (!request.is(Value::Kind::Map)) return "this is not a request from an etcd report";
    if (operation.output.field("PartialResponse") == Value::boolean(true))
      return "partial responses are not modelled";
    for (const Value condition : request.field("Conditions").items()) {
      if (number(condition, "ExpectedVersion") != 0)
        return "conditions on versions are not modelled";
    }
    for (const char* branch : {"OperationsOnSuccess", "OperationsOnFailure"}) {
      for (const Value step : request.field(branch).items()) {
        const std::string type = text(step, "Type");
        if (type != "range-operation" && type != "put-operation" && type != "delete-operation") {
          return fmt::format("the operation {} is not modelled", step.field("Type").brief());
        }
        if (number(step.field("Put"), "LeaseID") != 0) return "leases are not modelled";
        if (number(step.field("Range"), "Revision") != 0)
          return "ranges at a revision inside a transaction are not modelled";
      }
    }
    return {};
  }

  static std::string fault_in_initial(Value given) {
    return given.is_null() ? "" : "null, since etcd starts empty";
  }
  static State initial(Value /*given*/) { return {}; }

  static bool apply(State& state, const Operation& operation) {
    const bool legal = operation.function == Range
                           ? !operation.known() || range(*state.latest, operation)
                           : txn(state, operation);
    return legal &&
           (!operation.known() || number(operation.output, "Revision") == state.latest->number);
  }

  static bool observes(const Operation& operation) { return operation.function == Range; }
  static bool rules_out(const State& state, const Operation& operation) {
    return state.latest->number > number(operation.output, "Revision");
  }
  static std::string describe(const State& state) {
    return fmt::format("at revision {}, with contents that give another response",
                       state.latest->number);
  }

 private:
  static bool range(const Revision& latest, const Operation& operation) {
    const Value request = operation.input.field("Range");
    const std::int64_t wanted = number(request, "Revision");
    const Revision* store = &latest;
    while (wanted > 0 && store->number > wanted) store = store->previous.get();
    return wanted <= latest.number &&
           range_matches(*store, request, operation.output.field("Range"));
  }

  static bool txn(State& state, const Operation& operation) {
    const Value request = operation.input.field("Txn");
    const Value response = operation.output.field("Txn");
    const bool succeeds = all(request.field("Conditions").items(), [&](Value condition) {
      const auto found = state.latest->entries.find(text(condition, "Key"));
      return (found == state.latest->entries.end() ? 0 : found->second.modified) ==
             number(condition, "ExpectedRevision");
    });
    const auto steps =
        request.field(succeeds ? "OperationsOnSuccess" : "OperationsOnFailure").items();
    const auto results = response.field("Results").items();
    if (operation.known() &&
        (response.field("Failure") != Value::boolean(!succeeds) || results.size() != steps.size()))
      return false;

    std::shared_ptr<Revision> next;
    const auto changed = [&]() -> Revision& {
      if (next) return *next;
      next = std::make_shared<Revision>(*state.latest);
      ++next->number;
      next->previous = std::exchange(state.latest, next);
      return *next;
    };
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const std::string type = text(steps[i], "Type");
      if (type == "put-operation") {
        Entry& entry = changed().entries[text(steps[i].field("Put"), "Key")];
        entry = {steps[i].field("Put").field("Value"), next->number, entry.version + 1};
      } else if (type == "delete-operation") {
        const std::string key = text(steps[i].field("Delete"), "Key");
        const std::int64_t deleted =
            state.latest->entries.contains(key) ? changed().entries.erase(key) : 0;
        if (operation.known() && number(results[i], "Deleted") != deleted) return false;
      } else if (operation.known() &&
                 !range_matches(*state.latest, steps[i].field("Range"), results[i])) {
        return false;
      }
    }
    return true;
  }
};

std::string told_range(Value range) {
  std::string words = fmt::format("range {}", range.field("Start").brief());
  if (!text(range, "End").empty()) words += fmt::format(" to {}", range.field("End").brief());
  if (number(range, "Revision") != 0)
    words += fmt::format(" at revision {}", number(range, "Revision"));
  return words;
}

class EtcdWorkload : public Specified<Etcd> {
  [[nodiscard]] std::string tell(const Operation& operation) const override {
    const Value txn = operation.input.field("Txn");
    std::string words =
        operation.function == Range ? told_range(operation.input.field("Range")) : "txn";
    for (const Value condition : txn.field("Conditions").items()) {
      words += fmt::format(" if {} is at {}", condition.field("Key").brief(),
                           number(condition, "ExpectedRevision"));
    }
    const bool failed = operation.output.field("Txn").field("Failure") == Value::boolean(true);
    if (failed) words += ", else";
    for (const Value step :
         txn.field(failed ? "OperationsOnFailure" : "OperationsOnSuccess").items()) {
      const std::string type = text(step, "Type");
      words += type == "range-operation" ? fmt::format(" {}", told_range(step.field("Range")))
               : type == "put-operation"
                   ? fmt::format(" put {}", step.field("Put").field("Key").brief())
                   : fmt::format(" delete {}", step.field("Delete").field("Key").brief());
    }
    return operation.known()
               ? fmt::format("{} -> revision {}", words, number(operation.output, "Revision"))
               : words;
  }
};

}  // namespace

void add_etcd_workload(Workloads& workloads) {
  workloads.push_back(std::make_shared<EtcdWorkload>());
}

}  // namespace tsafe
