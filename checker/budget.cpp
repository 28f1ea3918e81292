#include "checker/budget.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>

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

std::optional<Stop> stop_in(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Stop stop) {
    return stop;
  } catch (const std::bad_alloc&) {
    return Stop::MemoryLimit;
  }
}

double Budget::seconds_used() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

Limits Budget::narrowed(Limits part) const {
  if (limits_.seconds) {
    const double left = *limits_.seconds - seconds_used();
    part.seconds = std::min(left, part.seconds.value_or(left));
  }
  if (limits_.bytes) part.bytes = std::min(*limits_.bytes, part.bytes.value_or(*limits_.bytes));
  if (part.threads == 0) part.threads = limits_.threads;
  part.interrupt = limits_.interrupt;
  return part;
}

void Budget::with_threads(const std::function<void()>& work) const {
  const int threads = limits_.threads;
  if (threads == 0) return work();
  const int cores = tbb::info::default_concurrency();
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism,
                                  std::max(threads, cores));
  tbb::task_arena(threads).execute(work);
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
