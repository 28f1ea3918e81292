#include "checker/history/transactions/bank.h"

#include <fmt/format.h>

#include <map>

#include "checker/ids.h"

namespace tsafe::txn {
namespace {

struct Statement {
  Decimal total = 0;
  Value overdrawn;  // The first account that is.
  Value missing;    // Or that has no balance.
};

// An object of balances, or a list of them.
Statement statement_in(const History& history, const Operation& read) {
  const bool named = read.output.is(Value::Kind::Map);
  if (!named && !read.output.is(Value::Kind::List)) {
    history.reject(read.ret.line,
                   "a read must return every account's balance, as an object or a "
                   "list; if that has another name, use --map");
  }
  Statement statement;
  const std::span<const Value> items = read.output.items();
  for (std::size_t i = named ? 1 : 0; i < items.size(); i += named ? 2 : 1) {
    const Value account = named ? items[i - 1] : Value::integer(static_cast<std::int64_t>(i));
    const std::optional<Decimal> balance = items[i].is_null() ? 0 : decimal_from(items[i]);
    if (!balance || __builtin_add_overflow(statement.total, *balance, &statement.total))
      history.reject(read.ret.line,
                     fmt::format("{} is not a balance that fits 64 bits", items[i].brief()));
    if (*balance < 0) statement.overdrawn = statement.overdrawn.or_else(account);
    if (items[i].is_null()) statement.missing = statement.missing.or_else(account);
  }
  return statement;
}

}  // namespace

bool looks_like_bank(const History& history) {
  return any(history.functions, [](const std::string& name) { return name == "transfer"; });
}

Judgement check_bank(const History& history, std::optional<Decimal> total, const Budget& budget) {
  Judgement result{.reason = "no read succeeded, so there is nothing to judge"};
  std::map<std::string, std::size_t> counts;
  const Operation* first = nullptr;  // If the total is its.
  Pacer pacer(budget);
  for (const Operation& read : history.operations) {
    const std::string& function = history.function_of(read);
    if (function != "read" && function != "transfer") {
      history.reject(read.call.line, fmt::format("unknown operation {}; bank has read, transfer",
                                                 history.values->string(function).brief()));
    }
    if (!read.key.is_null()) history.reject(read.call.line, "a bank's operations take no key");
    if (function != "read" || !read.known()) continue;
    pacer.tick();
    result.reason.clear();
    const Statement statement = statement_in(history, read);
    if (!total && statement.missing.absent())
      std::tie(total, first) = std::pair(statement.total, &read);
    const auto flag = [&](const char* type, const Operation* other, const auto& rest) {
      if (counts[type]++ > 0) return;
      Anomaly anomaly{
          .type = type, .breaks = kBank, .operations = {other, &read}, .culprit = &read};
      std::erase(anomaly.operations, nullptr);
      for (const Operation* const one : anomaly.operations)
        anomaly.words.push_back("read -> " + one->output.brief());
      anomaly.explanation = fmt::format("The read on line {} shows {}.", read.ret.line, rest());
      anomaly.minimal = history.excerpt(anomaly.operations);
      result.anomalies.push_back(std::move(anomaly));
    };
    if (!statement.missing.absent()) {
      flag("nil-balance", nullptr,
           [&] { return "no balance for account " + statement.missing.brief(); });
    } else if (statement.total != *total) {
      flag("wrong-total", first, [&] {
        return fmt::format("a total of {}, but {} {}", to_string(statement.total),
                           first == nullptr
                               ? "--total is"
                               : fmt::format("the first, on line {}, shows", first->ret.line),
                           to_string(*total));
      });
    }
    if (!statement.overdrawn.absent())
      flag("negative-balance", nullptr,
           [&] { return "a negative balance in account " + statement.overdrawn.brief(); });
  }
  for (Anomaly& anomaly : result.anomalies) {
    if (const std::size_t all = counts[anomaly.type]; all > 1)
      anomaly.explanation += fmt::format(" In all, {} reads are wrong in this way.", all);
  }
  if (result.reason.empty())
    result.verdict = result.anomalies.empty() ? Verdict::Ok : Verdict::Violation;
  result.checks = {{kBank, result.verdict}};
  return result;
}

}  // namespace tsafe::txn
