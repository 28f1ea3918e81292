// The coordinator's durable memory: the name of the run, and each transaction that it has decided
// to commit. One that is not in it has aborted. It exists for as long as the run may have left
// anything on a server.
#pragma once

#include <cstdint>
#include <mutex>
#include <set>
#include <string>

namespace tsafe::postgres {

// Throws InputError or std::system_error. Any thread may decide.
class DecisionLog {
 public:
  enum class Mode { Create, Recover };

  DecisionLog(std::string path, Mode mode, std::size_t servers);
  DecisionLog(const DecisionLog&) = delete;
  DecisionLog& operator=(const DecisionLog&) = delete;
  ~DecisionLog();

  // Starts the name of every table and prepared transaction of the run.
  [[nodiscard]] const std::string& prefix() const { return prefix_; }

  // On disk when it returns.
  void commit(std::int64_t number);
  [[nodiscard]] bool committed(std::int64_t number);
  // Whether the server must have the run's table. That tells recovery that it has the right server.
  void note_table(std::size_t server, bool exists);
  [[nodiscard]] bool has_table(std::size_t server) const { return tables_.contains(server); }
  void remove() const;

 private:
  void create(std::size_t servers);
  void read(std::size_t servers);
  void append(const std::string& line);

  std::string path_;
  int file_;
  std::string prefix_;
  std::mutex mutex_;
  std::set<std::int64_t> committed_;
  std::set<std::size_t> tables_;
};

}  // namespace tsafe::postgres
