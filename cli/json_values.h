// What the JSON report and the page share.
#pragma once

#include <nlohmann/json.hpp>

#include "traces/trace.h"

namespace tsafe::cli {

using Json = nlohmann::ordered_json;

inline std::string line_of(const Json& object) {
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

// `logged` says of each step whether a log had it, if there was one.
void add_trace(Json& object, const Trace& trace, const std::vector<bool>& logged = {});

}  // namespace tsafe::cli
