#pragma once

#include <functional>
#include <ostream>
#include <string>

namespace tsafe::cli {

// Throws InputError if they are one file.
void refuse_to_overwrite(const std::string& input, const std::string& output);

// The file appears whole or not at all. "-" stands for `out`. Throws InputError.
void write_to(const std::string& path, std::ostream& out,
              const std::function<void(std::ostream&)>& write);

}  // namespace tsafe::cli
