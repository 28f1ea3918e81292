#include "cli/public/main.h"

int main(int argc, char** argv) { return tsafe::main<>(argc, argv); }
