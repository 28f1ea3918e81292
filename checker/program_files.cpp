#include "checker/program_files.h"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

namespace tsafe {
namespace {

namespace fs = std::filesystem;

const link_map* own_module() {
  static const char kOurs = 0;
  Dl_info info;
  void* module = nullptr;
  dladdr1(&kOurs, &info, &module, RTLD_DL_LINKMAP);
  return static_cast<const link_map*>(module);
}

// The program's own entry has no name.
fs::path file_of(const link_map* module) {
  return *module->l_name == 0 ? fs::read_symlink("/proc/self/exe") : fs::path(module->l_name);
}

}  // namespace

fs::path own_file() { return file_of(own_module()); }

const std::set<fs::path>& program_files() {
  static const std::set<fs::path> files = [] {
    std::set<fs::path> found{own_file()};
    const link_map* module = own_module();
    while (module->l_prev != nullptr) module = module->l_prev;
    for (; module != nullptr; module = module->l_next) {
      const std::string_view name = module->l_name;
      if (!name.starts_with("/lib") && !name.starts_with("/usr/lib")) found.insert(file_of(module));
    }
    return found;
  }();
  return files;
}

}  // namespace tsafe
