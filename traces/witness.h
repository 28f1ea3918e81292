// The order that explains a history, with the way in which the history was read.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "traces/interpretation.h"
#include "traces/read_history.h"

namespace tsafe {

// Operations are named by their calls, as Moment::event.
struct Evidence {
  std::vector<std::uint32_t> calls;
  // The rest is for transactions.
  std::string level;  // That the order meets.
  std::vector<std::uint32_t> sources;
  std::vector<std::uint32_t> placements;
};

struct Witness {
  ReadOptions reading;
  Interpretation interpretation;
  Evidence evidence;
};

void write_witness(const Witness& witness, std::ostream& out);
// Throws InputError.
Witness read_witness(const std::string& path, const ReadWatcher& watch);

}  // namespace tsafe
