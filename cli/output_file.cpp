#include "cli/output_file.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "traces/input_error.h"

namespace tsafe::cli {
namespace {

namespace fs = std::filesystem;

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

// A pipe, a device or an open descriptor is written in place.
bool is_replaceable(const std::string& path) {
  std::error_code ignored;
  return !path.empty() && !is_standard_output(path) &&
         !((path.starts_with("/dev/") || path.starts_with("/proc/")) &&
           fs::is_symlink(path, ignored)) &&
         (!fs::exists(path, ignored) || fs::is_regular_file(path, ignored));
}

// A link stays a link, also one that leads nowhere yet.
fs::path target_of(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

}  // namespace

void refuse_losses(const Files& files) {
  std::vector<std::string> outputs = files.outputs;
  outputs.insert(outputs.end(), files.reports.begin(), files.reports.end());
  std::set<fs::path> targets;
  std::error_code ignored;
  for (const std::string& output : outputs) {
    if (!is_replaceable(output)) continue;
    for (const std::string& input : files.inputs) {
      if (fs::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored))
        throw InputError(output + ": this is the input; name another file");
    }
    if (fs::equivalent("/dev/stdout", output, ignored) ||
        !targets.insert(fs::weakly_canonical(fs::absolute(target_of(output)), ignored)).second)
      throw InputError(output + ": two outputs would go here; name another file");
  }
  for (const std::string& report : files.reports) {
    if (char first = 0; is_replaceable(report) && std::ifstream(report) >> first && first != '<')
      throw InputError(report +
                       ": this exists and is no earlier report; name another file, or remove it");
  }
}

void write_to(const std::string& path, std::ostream& out,
              const std::function<void(std::ostream&)>& write) {
  if (is_standard_output(path)) return write(out);
  const bool replaces = is_replaceable(path);
  const std::string target = target_of(path);
  const std::string draft = replaces ? fmt::format("{}.{}.part", target, getpid()) : path;
  std::error_code error;
  const absl::Cleanup remove_draft = [&] {
    if (replaces) fs::remove(draft, error);
  };
  std::ofstream file(draft, replaces ? std::ios::binary : std::ios::binary | std::ios::app);
  if (file) {
    if (replaces && fs::exists(target, error))
      fs::permissions(draft, fs::status(target).permissions(), error);
    write(file);
    file.close();
  }
  error.assign(file ? 0 : errno, std::generic_category());
  if (file && replaces) fs::rename(draft, target, error);
  if (!file || error)
    throw InputError(fmt::format("{}: cannot write it: {}", path, error.message()));
}

}  // namespace tsafe::cli
