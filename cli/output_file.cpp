#include "cli/output_file.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "traces/input_error.h"

namespace tsafe::cli {

namespace fs = std::filesystem;

void refuse_to_overwrite(const std::string& input, const std::string& output) {
  std::error_code ignored;
  if (fs::equivalent(input, output, ignored))
    throw InputError(output + ": this is the input; name another file");
}

void write_to(const std::string& path, std::ostream& out,
              const std::function<void(std::ostream&)>& write) {
  if (path == "-") return write(out);
  std::error_code error;
  // A link stays a link. A pipe, a device or an open descriptor cannot be replaced.
  const bool link = fs::is_symlink(path, error);
  const bool direct = (link && (path.starts_with("/dev/") || path.starts_with("/proc/"))) ||
                      (fs::exists(path, error) && !fs::is_regular_file(path, error));
  const std::string target = link && !direct ? fs::weakly_canonical(path, error).string() : path;
  const std::string draft = direct ? path : fmt::format("{}.{}.part", target, getpid());
  const absl::Cleanup remove_draft = [&] {
    if (std::error_code ignored; !direct) fs::remove(draft, ignored);
  };
  std::ofstream file(draft, std::ios::binary);
  if (file) {
    write(file);
    file.close();
  }
  error.assign(file ? 0 : errno, std::generic_category());
  if (file && !direct) fs::rename(draft, target, error);
  if (!file || error)
    throw InputError(fmt::format("{}: cannot write it: {}", path, error.message()));
}

}  // namespace tsafe::cli
