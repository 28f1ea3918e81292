// Results for programs: one object, on one line.
#pragma once

#include <string>

#include "checker/explore/explore.h"
#include "checker/history/check.h"
#include "cli/replay_report.h"
#include "cli/suite.h"

namespace tsafe::cli {

std::string json_of(const Exploration& result);
std::string json_of(const Simulation& result);
std::string json_of(const Replay& replay);
std::string json_of(const Subject& subject, const Judgement& judgement, double seconds);
// For a file that was not read to its end.
std::string json_of(const std::string& file, const char* verdict, const std::string& reason);
// The outcome's report must be JSON.
std::string json_of(const Case& run, const Ending& outcome);
std::string json_of(const ModelType& model, const Declarations& declared);

}  // namespace tsafe::cli
