// The order that explains a history, with the way in which the history was read.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "traces/interpretation.h"
#include "traces/read_history.h"

namespace tsafe {

struct Witness {
  ReadOptions reading;
  Interpretation interpretation;
  std::vector<std::uint32_t> calls;  // As Moment::event.
};

void write_witness(const Witness& witness, std::ostream& out);
// Throws InputError.
Witness read_witness(const std::string& path);

}  // namespace tsafe
