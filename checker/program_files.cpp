#include "checker/program_files.h"

#include <dlfcn.h>
#include <link.h>

namespace tsafe {

std::vector<std::filesystem::path> program_files() {
  std::vector files{std::filesystem::read_symlink("/proc/self/exe")};
  static const char kOurs = 0;
  Dl_info info;
  void* module = nullptr;
  dladdr1(&kOurs, &info, &module, RTLD_DL_LINKMAP);
  // The program's own entry has no name.
  const char* const name = static_cast<const link_map*>(module)->l_name;
  if (*name != 0) files.emplace_back(name);
  return files;
}

}  // namespace tsafe
