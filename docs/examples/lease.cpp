#include "lease.h"

#include <tsafe/main.h>

int main(int argc, char** argv) { return tsafe::main<example::LeaseLock>(argc, argv); }
