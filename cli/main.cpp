#include <iostream>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "models/catalogue.h"

int main(int argc, char** argv) {
  return tsafe::cli::run({argv + 1, argv + argc}, tsafe::built_in_models(), std::cout, std::cerr);
}
