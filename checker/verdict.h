#pragma once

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

}  // namespace tsafe
