// Verdicts on histories, for people.
#pragma once

#include <string>

#include "checker/history/check.h"
#include "cli/layout.h"
#include "cli/request.h"

namespace tsafe::cli {

std::string text_of(const Subject& subject, const Judgement& judgement, double seconds,
                    const Output& output, const Palette& palette);
std::string conversion_note(const History& history, const std::string& destination);

// What was read, and how it was checked.
std::string heading_of(const Subject& subject);
std::string title_of(const Anomaly& anomaly);
std::string words_of(const Fault& fault);
std::size_t keys_in(const Subject& subject);
// Those that the reader skipped, and timestamps if no check used them.
std::set<std::string> ignored_fields(const Subject& subject);
// Those that began before the anomaly ended, the last few.
std::vector<Fault> faults_near(const History& history, const Anomaly& anomaly);

}  // namespace tsafe::cli
