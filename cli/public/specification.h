// For defining an object whose histories can be checked for linearizability.
#pragma once

#include <array>

#include "checker/history/specification.h"
