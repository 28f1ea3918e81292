#include "cli/output_file.h"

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
  const bool direct = fs::exists(fs::symlink_status(path, error)) &&
                      !fs::is_regular_file(fs::symlink_status(path, error));
  const std::string draft = direct ? path : fmt::format("{}.{}.part", path, getpid());
  std::ofstream file(draft, std::ios::binary);
  write(file);
  file.close();
  error.assign(file ? 0 : errno, std::generic_category());
  if (file && !direct) fs::rename(draft, path, error);
  if (file && !error) return;
  if (std::error_code ignored; !direct) fs::remove(draft, ignored);
  throw InputError(fmt::format("{}: cannot write it: {}", path, error.message()));
}

}  // namespace tsafe::cli
