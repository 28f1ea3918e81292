#pragma once

#include <filesystem>
#include <vector>

namespace tsafe {

// The running program, and then tsafe's shared library if the program uses that.
std::vector<std::filesystem::path> program_files();

}  // namespace tsafe
