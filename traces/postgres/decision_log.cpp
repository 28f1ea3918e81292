#include "traces/postgres/decision_log.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "traces/input_error.h"
#include "traces/write_fully.h"

namespace tsafe::postgres {
namespace {

constexpr const char* kMagic = "tsafe-decisions-1";

void require(bool done, const std::string& path) {
  if (!done) throw std::system_error(errno, std::generic_category(), path);
}

std::string prefix_for(std::uint64_t run) { return fmt::format("tsafe_{:016x}_", run); }

}  // namespace

DecisionLog::DecisionLog(std::string path, Mode mode, std::size_t servers)
    : path_(std::move(path)),
      file_(open(path_.c_str(),
                 O_WRONLY | O_APPEND | O_CLOEXEC | (mode == Mode::Create ? O_CREAT | O_EXCL : 0),
                 0666)) {
  if (file_ < 0 && errno == EEXIST)
    throw InputError(path_ +
                     ": an earlier run has not cleaned up; repeat the command with --recover");
  require(file_ >= 0, path_);
  if (flock(file_, LOCK_EX | LOCK_NB) != 0) throw InputError(path_ + ": its run is still going on");
  mode == Mode::Create ? create(servers) : read(servers);
}

DecisionLog::~DecisionLog() { close(file_); }

void DecisionLog::create(std::size_t servers) {
  std::random_device random;
  const std::uint64_t run = std::uniform_int_distribution<std::uint64_t>()(random);
  prefix_ = prefix_for(run);
  append(fmt::format("{} {} {}\n", kMagic, run, servers));
  const int folder =
      open(std::filesystem::absolute(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  require(folder >= 0 && fsync(folder) == 0 && close(folder) == 0, path_);
}

void DecisionLog::read(std::size_t servers) {
  std::ifstream in(path_);
  std::string magic;
  std::uint64_t run = 0;
  std::size_t had = 0;
  if (!(in >> magic >> run >> had) || magic != kMagic)
    throw InputError(path_ + ": this is not a decision log");
  if (had != servers)
    throw InputError(
        fmt::format("{}: its run had {} servers; give the same --dsn options", path_, had));
  prefix_ = prefix_for(run);
  // A decision that was cut off before its full stop was never acted on.
  for (std::string line; std::getline(in, line);) {
    std::istringstream words(line);
    std::string word;
    std::int64_t number = 0;
    words >> word >> number;
    if (word == "commit" && line.ends_with('.')) committed_.insert(number);
    if (word == "created") tables_.insert(number);
    if (word == "dropping") tables_.erase(number);
  }
}

void DecisionLog::append(const std::string& line) {
  {
    const std::scoped_lock lock(mutex_);
    write_fully(file_, line, path_);
  }
  require(fdatasync(file_) == 0, path_);
}

void DecisionLog::commit(std::int64_t number) {
  append(fmt::format("commit {}.\n", number));
  const std::scoped_lock lock(mutex_);
  committed_.insert(number);
}

bool DecisionLog::committed(std::int64_t number) {
  const std::scoped_lock lock(mutex_);
  return committed_.contains(number);
}

void DecisionLog::note_table(std::size_t server, bool exists) {
  exists ? void(tables_.insert(server)) : void(tables_.erase(server));
  append(fmt::format("\n{} {}\n", exists ? "created" : "dropping", server));
}

void DecisionLog::remove() const { std::filesystem::remove(path_); }

}  // namespace tsafe::postgres
