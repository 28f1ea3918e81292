#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

namespace tsafe::cli {

// The paths that a command names. "-" is a standard stream, and an empty one is not asked for.
struct Files {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> reports;  // Outputs that are markup.
};

// Throws InputError if writing an output would lose an input, another output, or a file that was
// named as a report by mistake.
void refuse_losses(const Files& files);

// The file appears whole or not at all. "-" stands for `out`. Throws InputError.
void write_to(const std::string& path, std::ostream& out,
              const std::function<void(std::ostream&)>& write);

}  // namespace tsafe::cli
