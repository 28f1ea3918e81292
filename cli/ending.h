#pragma once

#include <set>
#include <string>
#include <vector>

#include "checker/verdict.h"

namespace tsafe::cli {

// A property or a level, for CI.
struct TestCase {
  enum class Status { Passed, Failed, Error, Skipped };

  std::string name;
  Status status;
  std::string message;
  std::string details;
};

// How one command ended.
struct Ending {
  Verdict verdict = Verdict::Unknown;
  std::set<std::string> violated;
  std::set<std::string> held;
  std::string caveat;  // What an `ok` leaves out.
  double seconds = 0;
  std::string report;

  std::string title;
  std::vector<TestCase> tests;  // Only for --junit.
  std::string page;             // Only for --html: what to show, in JSON.

  [[nodiscard]] std::string name() const;
};

}  // namespace tsafe::cli
