// check, verify and convert, one file at a time.
#pragma once

#include "cli/context.h"
#include "cli/ending.h"

namespace tsafe::cli {

// Each throws InputError.
Ending run(const CheckHistories& command, const std::string& file, const Context& context);
Ending run(const VerifyWitness& command, const Context& context);
Ending run(const ConvertHistory& command, const Context& context);

}  // namespace tsafe::cli
