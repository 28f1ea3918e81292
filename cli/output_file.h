#pragma once

#include <functional>
#include <ostream>
#include <string>

namespace tsafe::cli {

// The file appears whole or not at all. "-" stands for `out`. Throws InputError.
void write_to(const std::string& path, std::ostream& out,
              const std::function<void(std::ostream&)>& write);

}  // namespace tsafe::cli
