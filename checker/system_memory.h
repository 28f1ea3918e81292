// What Linux says about memory, in bytes.
#pragma once

#include <cstddef>

namespace tsafe {

std::size_t resident_memory();

// How much more this process can touch before the machine, or a control group around it, runs out.
std::size_t available_memory();

}  // namespace tsafe
