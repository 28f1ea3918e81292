// explore, simulate and replay.
#pragma once

#include "cli/context.h"
#include "cli/ending.h"

namespace tsafe::cli {

// Each throws InputError.
Ending run(const ExploreModel& command, const Context& context);
Ending run(const SimulateModel& command, const Context& context);
Ending run(const ReplayTrace& command, const Context& context);

}  // namespace tsafe::cli
