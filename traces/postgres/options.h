// What to run on which PostgreSQL servers.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace tsafe::postgres {

// Where a commit can be held up.
enum class Point { Prepared, Decided, HalfCommitted };

// The first transaction from this number on that writes to several servers stops at the point. The
// command runs, if there is one, and another client tries to read what the transaction writes.
struct Pause {
  Point point;
  std::int64_t from;
  std::string command;
  std::string name;
};

struct Options {
  std::vector<std::string> dsns;
  bool bank = false;  // Otherwise list-append.
  bool two_phase = true;
  bool locking_reads = true;
  std::string isolation = "READ COMMITTED";
  int clients = 4;
  int keys = 8;
  std::int64_t transactions = 1000;
  std::uint64_t seed = 1;
  double patience = 30;  // Seconds that a server may be silent, or down.
  std::vector<Pause> pauses;

  std::string history;
  std::string events;  // Empty for none.
  std::string decisions;
  const std::atomic<bool>* interrupt = nullptr;
};

}  // namespace tsafe::postgres
