#include "traces/postgres/workload.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <set>

namespace tsafe::postgres {
namespace {

// The keys in use move on by one after so many transactions, which keeps lists short.
constexpr std::int64_t kTransactionsPerKey = 16;
constexpr std::int64_t kKeysPerFinalRead = 16;
constexpr int kOpeningBalance = 100;

Steps reads_of(std::int64_t begin, std::int64_t end) {
  Steps steps;
  for (std::int64_t key = begin; key < end; ++key) steps.push_back({key, false});
  return steps;
}

}  // namespace

std::int64_t Workload::rows() const {
  return options_.keys + (options_.bank ? 0 : options_.transactions / kTransactionsPerKey);
}

std::string Workload::table(std::size_t server) const {
  return fmt::format("{}{}", prefix_, server + 1);
}

std::string Workload::creation(std::size_t server) const {
  return fmt::format("CREATE TABLE {} (key bigint PRIMARY KEY, value {})", table(server),
                     options_.bank
                         ? fmt::format("bigint DEFAULT {} CHECK (value >= 0)", kOpeningBalance)
                         : "bigint[] DEFAULT '{}'");
}

std::string Workload::filling(std::size_t server) const {
  return fmt::format("INSERT INTO {} (key) SELECT generate_series({}, {}, {})", table(server),
                     server, rows() - 1, options_.dsns.size());
}

Steps Workload::draw(std::int64_t number) const {
  std::mt19937_64 random(options_.seed * 1'000'000'007 + number);
  const auto below = [&](std::int64_t bound) {
    return static_cast<std::int64_t>(random() % bound);
  };
  if (options_.bank) {
    if (below(3) == 0) return reads_of(0, rows());
    const std::int64_t from = below(rows());
    const std::int64_t to = (from + 1 + below(rows() - 1)) % rows();
    const std::int64_t amount = 1 + below(kOpeningBalance / 2);
    const Step debit{from, true, -amount};
    const Step credit{to, true, amount};
    return from < to ? Steps{debit, credit} : Steps{credit, debit};
  }
  std::set<std::int64_t> keys;
  for (std::int64_t left = 2 + below(3); left > 0; --left)
    keys.insert(number / kTransactionsPerKey + below(options_.keys));
  const bool only_reads = below(4) == 0;
  Steps steps;
  for (const std::int64_t key : keys) {
    const std::int64_t kind = only_reads ? 0 : below(4);
    if (kind < 2) steps.push_back({key, false});
    if (kind > 0) steps.push_back({key, true, number});
  }
  return steps;
}

Steps Workload::probe(const Steps& steps) const {
  if (options_.bank) return reads_of(0, rows());
  Steps reads;
  for (const Step& step : steps) {
    if (step.writes) reads.push_back({step.key, false});
  }
  return reads;
}

std::vector<Steps> Workload::final_reads() const {
  const std::int64_t each = options_.bank ? rows() : kKeysPerFinalRead;
  std::vector<Steps> reads;
  for (std::int64_t key = 0; key < rows(); key += each)
    reads.push_back(reads_of(key, std::min(key + each, rows())));
  return reads;
}

std::string Workload::sql(const Steps& steps, std::size_t step) const {
  const auto& [key, writes, amount, seen] = steps[step];
  const std::string name = table(server_of(steps[step]));
  if (writes) {
    return fmt::format("UPDATE {} SET value = value {} ({})::bigint WHERE key = {} RETURNING key",
                       name, options_.bank ? "+" : "||", amount, key);
  }
  // Two that share a lock and both go on to write would deadlock.
  const bool will_write = step + 1 < steps.size() && steps[step + 1].key == key;
  return fmt::format("SELECT to_json(value) FROM {} WHERE key = {}{}", name, key,
                     !options_.locking_reads ? ""
                     : will_write            ? " FOR UPDATE"
                                             : " FOR SHARE");
}

std::string Workload::function(const Steps& steps) const {
  return !options_.bank ? "txn" : steps[0].writes ? "transfer" : "read";
}

std::string Workload::value(const Steps& steps, bool answered) const {
  if (options_.bank && steps[0].writes) {
    const auto [debit, credit] = std::minmax(
        steps[0], steps[1], [](const Step& a, const Step& b) { return a.amount < b.amount; });
    return fmt::format(R"({{"from":{},"to":{},"amount":{}}})", debit.key, credit.key,
                       credit.amount);
  }
  if (options_.bank && !answered) return "null";
  std::vector<std::string> items;
  for (const auto& [key, writes, amount, seen] : steps) {
    items.push_back(options_.bank ? fmt::format(R"("{}":{})", key, seen)
                    : writes      ? fmt::format(R"(["append",{},{}])", key, amount)
                                  : fmt::format(R"(["r",{},{}])", key, answered ? seen : "null"));
  }
  return fmt::format(fmt::runtime(options_.bank ? "{{{}}}" : "[{}]"), fmt::join(items, ","));
}

}  // namespace tsafe::postgres
