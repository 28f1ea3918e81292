#include "checker/budget.h"

#include "checker/system_memory.h"

namespace tsafe {

std::string_view name_of(Stop stop) {
  switch (stop) {
    case Stop::TimeLimit:
      return "time limit";
    case Stop::MemoryLimit:
      return "memory limit";
    case Stop::Interrupt:
      return "interrupt";
    case Stop::StateLimit:
      break;
  }
  return "limit on states";
}

double Budget::seconds_used() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Budget::check() const {
  if (limits_.interrupt != nullptr && *limits_.interrupt) throw Stop::Interrupt;
  if (limits_.seconds && seconds_used() >= *limits_.seconds) throw Stop::TimeLimit;
}

bool Budget::affords(std::size_t bytes) const {
  const std::size_t resident = resident_memory();
  std::size_t ceiling = (resident + available_memory()) / 10 * 9;
  if (limits_.bytes) ceiling = std::min(ceiling, *limits_.bytes);
  return resident + bytes <= ceiling;
}

void Budget::require(std::size_t bytes) const {
  if (!affords(bytes)) throw Stop::MemoryLimit;
}

}  // namespace tsafe
