// One connection to one server. No message from here holds any part of a password.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "traces/input_error.h"
#include "traces/postgres/options.h"

struct pg_conn;

namespace tsafe::postgres {

// The statement may or may not have run.
struct Lost : InputError {
  using InputError::InputError;
};

// The server answered that the statement did not run.
struct Refused : InputError {
  Refused(std::string code, const std::string& message)
      : InputError(message), state(std::move(code)) {}

  // As transactions may be in a sound set-up: a conflict, a lock that took too long, an overdraft.
  [[nodiscard]] bool is_routine() const {
    return state.starts_with("40") || state == "55P03" || state == "57014" || state == "23514";
  }

  std::string state;
};

class Connection {
 public:
  // Throws InputError if the server's DSN is malformed.
  Connection(const Options& options, std::size_t server);

  // Connects, unless it is connected. Throws Lost.
  void open();
  // The same, trying for as long as the patience lasts. An interrupt ends that, unless it
  // `insists`.
  void await(bool insists = false);
  void close() { connection_.reset(); }

  // The first column of the last statement's rows. Throws Lost or Refused.
  std::vector<std::string> run(const std::string& sql);

  // "server 2"
  [[nodiscard]] std::string name() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Closer {
    void operator()(pg_conn* connection) const;
  };

  [[nodiscard]] Clock::time_point deadline() const;
  [[noreturn]] void lose(const std::string& why);
  void wait_until_ready(Clock::time_point end);

  const Options& options_;
  std::size_t server_;
  std::unique_ptr<pg_conn, Closer> connection_;
};

}  // namespace tsafe::postgres
