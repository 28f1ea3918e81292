// Results as one self-contained page. These functions only choose its data: cli/page/ draws it.
#pragma once

#include <ostream>

#include "checker/explore/simulate.h"
#include "checker/history/check.h"
#include "cli/replay_report.h"
#include "cli/suite.h"

namespace tsafe::cli {

std::string page_of(const Exploration& result);
std::string page_of(const Simulation& result);
std::string page_of(const Replay& replay);
// `sharers` is how many results the page has.
std::string page_of(const Subject& subject, const Judgement& judgement, double seconds,
                    std::size_t sharers);
std::string page_of(const std::string& title, const char* verdict, const std::string& reason);
std::string page_of(const Case& run, const Ending& ending);

void write_html(const std::vector<Ending>& endings, std::ostream& out);

}  // namespace tsafe::cli
