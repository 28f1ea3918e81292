// For recording a running system's history.
#pragma once

#include "traces/recorder.h"
