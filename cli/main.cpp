#include <iostream>
#include <string>
#include <vector>

#include "checker/history/workloads/catalogue.h"
#include "cli/command_line.h"
#include "models/catalogue.h"

int main(int argc, char** argv) {
  return tsafe::cli::run({argv + 1, argv + argc},
                         {tsafe::built_in_models(), tsafe::built_in_workloads()}, std::cout,
                         std::cerr);
}
