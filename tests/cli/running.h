// Runs the command line inside the test's process.
#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "checker/history/workloads/catalogue.h"
#include "cli/command_line.h"
#include "models/catalogue.h"

namespace tsafe::test {

struct Ran {
  int code;
  std::string out;
  std::string err;
};

// The command's words are separated by spaces. `more` may contain them.
inline Ran tsafe(const std::string& command, const std::vector<std::string>& more = {}) {
  std::istringstream words(command);
  std::vector<std::string> arguments(std::istream_iterator<std::string>{words}, {});
  arguments.insert(arguments.end(), more.begin(), more.end());
  std::ostringstream out;
  std::ostringstream err;
  const int code = cli::run(arguments, {built_in_models(), built_in_workloads()}, out, err);
  return {code, out.str(), err.str()};
}

// Of a report in JSON.
inline std::string without_seconds(const Ran& ran) {
  std::string text = ran.out;
  const std::size_t at = text.find("\"seconds\":");
  return text.erase(at, text.find_first_of(",}", at) - at);
}

// A folder for the running test, which goes when this does.
class Scratch {
 public:
  Scratch() { std::filesystem::create_directories(folder_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] std::string file(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("tsafe test " + std::to_string(getpid()));
};

}  // namespace tsafe::test
