// Traces that tsafe wrote, and event logs that real systems did. docs/replaying.md has the format.
#pragma once

#include <map>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "traces/read_watcher.h"
#include "traces/trace.h"

namespace tsafe {

struct LoggedRun {
  std::string name;  // Empty if the file has only one.
  std::map<std::string, std::string> options;
  Trace trace;
  std::vector<std::uint32_t> lines;  // Of its events. Zero for those inside the first record.
};

struct TraceFile {
  std::string model;
  std::set<std::string> bugs;
  std::string property;          // That it claims to violate.
  bool complete = false;         // It has every step, with every change.
  std::set<std::string> logged;  // Otherwise, the actions of which it has every step.
  std::vector<LoggedRun> runs;
  std::set<std::string> ignored_fields;
};

// It must be complete, with one run.
void write_trace(const TraceFile& file, std::ostream& out);
// `watch` is called now and then, and may throw to stop. Throws InputError.
TraceFile read_trace(const std::string& path, const ReadWatcher& watch);

}  // namespace tsafe
