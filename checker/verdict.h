#pragma once

#include <stdexcept>
#include <string_view>

namespace tsafe {

enum class Verdict { Ok, Violation, Unknown };

constexpr std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::Ok:
      return "ok";
    case Verdict::Violation:
      return "violation";
    case Verdict::Unknown:
      break;
  }
  return "unknown";
}

// No verdict is possible because the request or its input is wrong. The message gives the remedy.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace tsafe
