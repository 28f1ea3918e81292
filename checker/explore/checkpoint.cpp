#include "checker/explore/checkpoint.h"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <zstd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "checker/program_files.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTitle = "tsafe checkpoint, version ";
constexpr std::string_view kVersion = "1";

struct Header {
  std::uint64_t hash;  // Of the other fields and the compressed words, seeded with the last one.
  std::uint64_t bytes;
  std::uint64_t words;
  std::uint64_t is_note;
};

std::uint64_t hash_of(std::string_view text, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::uint64_t hash_of(const Header& header, std::string_view compressed, std::uint64_t previous) {
  return hash_of(compressed, hash_of(fmt::format("{} {}", header.words, header.is_note), previous));
}

std::string text_in(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string sealed(const std::string& text) { return fmt::format("{}{:x}\n", text, hash_of(text)); }

bool reached_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

}  // namespace

Identity::Identity(std::string run, Word behaviour) : run(std::move(run)) {
  static const std::uint64_t code = [] {
    std::uint64_t sum = 0;
    for (const fs::path& file : program_files()) sum += hash_of(text_in(file));
    return sum;
  }();
  build = fmt::format("{:x} {:x}", code, behaviour);
}

Checkpoint::Checkpoint(const CheckpointOptions& options, const std::string& name, Identity identity,
                       Ranks& ranks)
    : options_(options),
      identity_(std::move(identity)),
      states_path_(fmt::format("{}/{}-{}.states", options.folder, name, ranks.rank())),
      manifest_path_(fs::path(states_path_).replace_extension("manifest")) {
  identity_.run += fmt::format(" ({} search, rank {})", name, ranks.rank());
  end_.hash = tail_.hash = hash_of(identity_.run);
  std::error_code ignored;
  fs::create_directories(options.folder, ignored);
  states_.reset(std::fopen(states_path_.c_str(), "a+be"));
  written(states_ != nullptr);
  if (flock(fileno(states_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    refuse("another run is using it");
  std::rewind(states_.get());
  if (!options.resume && fs::exists(manifest_path_))
    refuse("it holds a checkpoint already; add --resume, or remove it");

  const std::optional<Position> stored = read_manifest();
  committed_ = stored.value_or(end_);
  if (fs::file_size(states_path_) < committed_.bytes) damaged(states_path_);
  stored_levels_ = committed_.levels;
  bool begun = fs::file_size(states_path_) != 0;
  for (const Packet& theirs : ranks.gather({committed_.levels})) {
    stored_levels_ = std::min(stored_levels_, theirs[0]);
    begun |= theirs[0] != 0;
  }
  if (!stored && begun) refuse(manifest_path_ + " is missing; restore it, or remove the folder");
  ranks.gather({});  // None writes if another has refused.
  if (!stored) write_manifest();
  ranks.gather({});  // None has a level before all have a manifest.
}

void Checkpoint::refuse(const std::string& why) const {
  throw InputError(fmt::format("--checkpoint {}: {}", options_.folder, why));
}

void Checkpoint::damaged(const std::string& path) const {
  refuse(path + " is damaged or cut off; restore it, or remove the folder");
}

void Checkpoint::written(bool succeeded) const {
  if (!succeeded)
    refuse(fmt::format("cannot write there: {}; any earlier checkpoint is whole",
                       std::strerror(errno)));
}

std::optional<Checkpoint::Position> Checkpoint::read_manifest() const {
  if (!fs::exists(manifest_path_)) return std::nullopt;
  const std::string text = text_in(manifest_path_);
  std::istringstream lines(text);
  std::string title;
  std::string build;
  std::string run;
  Position position;
  std::getline(std::getline(std::getline(lines, title), build), run) >> position.levels >>
      position.bytes >> position.hash;
  if (text != sealed(text.substr(0, text.rfind('\n', text.size() - 2) + 1)) ||
      !title.starts_with(kTitle))
    damaged(manifest_path_);
  if (title.substr(kTitle.size()) != kVersion)
    refuse(fmt::format("it is a {}, and this tsafe reads version {}", title, kVersion));
  if (run != identity_.run)
    refuse(
        fmt::format("it is of another run; repeat that one, or name another folder\n"
                    "  stored: {}\n  asked:  {}",
                    run, identity_.run));
  if (build != identity_.build)
    refuse(
        "another build of the program or its model wrote it; use that one, or remove the folder");
  return position;
}

void Checkpoint::write_manifest() {
  const std::string text =
      sealed(fmt::format("{}{}\n{}\n{}\n{} {} {}\n", kTitle, kVersion, identity_.build,
                         identity_.run, end_.levels, end_.bytes, end_.hash));
  const std::string draft = manifest_path_ + ".part";
  const File file(std::fopen(draft.c_str(), "wbe"), std::fclose);
  const File folder(std::fopen(options_.folder.c_str(), "re"), std::fclose);
  written(file && folder && reached_disk(states_.get()) &&
          std::fputs(text.c_str(), file.get()) >= 0 && reached_disk(file.get()) &&
          std::rename(draft.c_str(), manifest_path_.c_str()) == 0 &&
          fsync(fileno(folder.get())) == 0);
  committed_ = end_;
  last_commit_ = std::chrono::steady_clock::now();
}

Packet Checkpoint::restore_level(const std::function<void(Packet&)>& take) {
  for (;;) {
    Header header{};
    if (std::fread(&header, sizeof header, 1, states_.get()) != 1 ||
        header.bytes > committed_.bytes - std::min(committed_.bytes, tail_.bytes))
      damaged(states_path_);
    std::string compressed(header.bytes, 0);
    if (std::fread(compressed.data(), header.bytes, 1, states_.get()) != 1 ||
        header.hash != hash_of(header, compressed, tail_.hash))
      damaged(states_path_);
    Packet words(header.words);
    const std::size_t bytes = words.size() * sizeof(Word);
    if (ZSTD_decompress(words.data(), bytes, compressed.data(), compressed.size()) != bytes)
      damaged(states_path_);
    tail_ = {tail_.levels + header.is_note, tail_.bytes + sizeof header + header.bytes,
             header.hash};
    if (header.is_note == 0) {
      take(words);
      continue;
    }
    end_ = tail_;
    if (end_.levels == committed_.levels && end_ != committed_) damaged(states_path_);
    return words;
  }
}

void Checkpoint::append(std::span<const Word> words, bool is_note) {
  std::string compressed(ZSTD_compressBound(words.size_bytes()), 0);
  const std::size_t bytes =
      ZSTD_compress(compressed.data(), compressed.size(), words.data(), words.size_bytes(), 1);
  if (ZSTD_isError(bytes) != 0) throw std::bad_alloc();
  compressed.resize(bytes);

  const std::lock_guard lock(mutex_);
  if (!appending_) {
    // What lies beyond is a torn tail, or levels that another rank lacks.
    if (committed_ != end_) write_manifest();
    written(ftruncate(fileno(states_.get()), static_cast<off_t>(end_.bytes)) == 0 &&
            std::fseek(states_.get(), 0, SEEK_END) == 0);
    appending_ = true;
  }
  Header header{0, bytes, words.size(), is_note ? 1U : 0U};
  header.hash = hash_of(header, compressed, tail_.hash);
  written(std::fwrite(&header, sizeof header, 1, states_.get()) == 1 &&
          std::fwrite(compressed.data(), bytes, 1, states_.get()) == 1);
  tail_ = {tail_.levels + header.is_note, tail_.bytes + sizeof header + bytes, header.hash};
}

void Checkpoint::add_states(std::span<const Word> states) { append(states, false); }

void Checkpoint::end_level(const Packet& note) {
  append(note, true);
  end_ = tail_;
}

bool Checkpoint::due() const {
  return std::chrono::steady_clock::now() - last_commit_ >=
         std::chrono::duration<double>(options_.seconds);
}

void Checkpoint::commit() {
  if (end_.levels > committed_.levels) write_manifest();
}

}  // namespace tsafe
