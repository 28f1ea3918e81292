#pragma once

#include <filesystem>
#include <set>

namespace tsafe {

// The file that holds tsafe's code: its shared library, or else the running program.
std::filesystem::path own_file();

// Those that may hold a model's code: that one, the program, and the libraries outside the system's
// folders that were loaded by the first call.
const std::set<std::filesystem::path>& program_files();

}  // namespace tsafe
