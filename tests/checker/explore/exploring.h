// Short ways to explore a model from a test.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "checker/explore/explore.h"

namespace tsafe::test {

struct How {
  Settings settings;
  Reductions reductions;
  ExploreOptions options;
  Limits limits;
};

inline Exploration explored(const ModelType& type, const How& how = {}) {
  Progress progress;
  return explore({type, how.settings, how.reductions}, how.options, Budget(how.limits), progress);
}

template <class M, class... Arguments>
ModelType type_of(const Arguments&... arguments) {
  return {"test", "", [=] { return std::make_unique<M>(arguments...); }};
}

inline const PropertyResult& property(const Exploration& result, const std::string& name) {
  for (const PropertyResult& found : result.properties) {
    if (found.name == name) return found;
  }
  throw std::out_of_range(name);
}

inline std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace tsafe::test
