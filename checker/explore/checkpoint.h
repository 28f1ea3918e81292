// One rank's part of one search, on disk.
//
// NAME.states only grows, a level at a time: compressed records of states, and then a note. Each
// record carries a hash of itself and of all before it. NAME.manifest says how many levels count.
// It is replaced by a rename, once they are on the disk, so a kill at any moment leaves a whole
// checkpoint, perhaps with a tail that is ignored.
#pragma once

#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "checker/explore/ranks.h"

namespace tsafe {

struct CheckpointOptions {
  std::string folder;  // Empty for none.
  double seconds = 60;
  bool resume = false;
};

// What must be the same for two processes to take part in one search. Each is one line.
struct Identity {
  // `behaviour` is what vet() gives.
  Identity(std::string run, Word behaviour);

  std::string build;
  std::string run;
};

// Throws InputError.
class Checkpoint {
 public:
  Checkpoint(const CheckpointOptions& options, const std::string& name, Identity identity,
             Ranks& ranks);

  // Whether the next level is stored, on every rank.
  [[nodiscard]] bool has_next_level() const { return end_.levels < stored_levels_; }
  // Passes on its states, and returns its note.
  Packet restore_level(const std::function<void(Packet&)>& take);

  // Any number of threads may add to a new level at once.
  void add_states(std::span<const Word> states);
  void end_level(const Packet& note);

  [[nodiscard]] bool due() const;
  // Makes the levels that have ended count.
  void commit();

 private:
  struct Position {
    std::uint64_t levels = 0;
    std::uint64_t bytes = 0;
    std::uint64_t hash = 0;

    bool operator==(const Position&) const = default;
  };
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  [[noreturn]] void refuse(const std::string& why) const;
  [[noreturn]] void damaged(const std::string& path) const;
  void written(bool succeeded) const;
  [[nodiscard]] std::optional<Position> read_manifest() const;
  void write_manifest();
  void append(std::span<const Word> words, bool is_note);

  CheckpointOptions options_;
  Identity identity_;
  std::string states_path_;
  std::string manifest_path_;
  File states_{nullptr, std::fclose};
  std::uint64_t stored_levels_ = 0;
  Position committed_;
  Position end_;   // Of the last whole level that was restored or written.
  Position tail_;  // Of the last record.
  bool appending_ = false;
  std::chrono::steady_clock::time_point last_commit_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
};

}  // namespace tsafe
