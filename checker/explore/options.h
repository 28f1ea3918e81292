// A model's options and bugs. Each call both declares one and gives its value, so the command
// line, its help and its error messages all follow from the model. Call them unconditionally.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tsafe {

// The integers from `min` to `max`.
struct Range {
  int min;
  int max;
};

int option(const char* name, const char* meaning, int fallback, Range range);

// The first word is the default.
std::string option(const char* name, const char* meaning, const std::vector<std::string>& words);

// A number, or by default a word, for which the result is empty.
std::optional<int> option(const char* name, const char* meaning, const char* word, Range range);

bool flag(const char* name, const char* meaning);

// Whether the user has asked to remove this mechanism.
bool bug(const char* name, const char* meaning);

// For a reduction whose argument holds only of the correct protocol.
bool any_bug();

// Whether to be the coarse form of the model: one with fewer states, which violates every `always`
// property that the model does, and perhaps more. Only a pass of it counts for anything.
bool coarsened();

}  // namespace tsafe
