// The transactions to run, and their SQL. Key k lives on server k mod the number of servers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "traces/postgres/options.h"

namespace tsafe::postgres {

struct Step {
  std::int64_t key;
  bool writes;
  std::int64_t amount = 0;  // To append, or to add.
  std::string seen;         // In JSON.
};

// In order of keys, which spares most deadlocks.
using Steps = std::vector<Step>;

class Workload {
 public:
  // `prefix` starts the names of its tables.
  Workload(const Options& options, std::string prefix)
      : options_(options), prefix_(std::move(prefix)) {}

  [[nodiscard]] std::size_t server_of(const Step& step) const {
    return step.key % options_.dsns.size();
  }
  [[nodiscard]] std::string table(std::size_t server) const;
  [[nodiscard]] std::string creation(std::size_t server) const;
  // Every row exists from the start, since a missing one could not be locked.
  [[nodiscard]] std::string filling(std::size_t server) const;

  [[nodiscard]] Steps draw(std::int64_t number) const;
  // A transaction that would see whether these steps' writes have happened.
  [[nodiscard]] Steps probe(const Steps& steps) const;
  [[nodiscard]] std::vector<Steps> final_reads() const;

  [[nodiscard]] std::string sql(const Steps& steps, std::size_t step) const;
  // For the history.
  [[nodiscard]] std::string function(const Steps& steps) const;
  [[nodiscard]] std::string value(const Steps& steps, bool answered) const;

 private:
  [[nodiscard]] std::int64_t rows() const;

  const Options& options_;
  std::string prefix_;
};

}  // namespace tsafe::postgres
