#pragma once

#include <string>
#include <vector>

#include "checker/explore/model.h"
#include "checker/history/workload.h"

namespace tsafe::cli {

// What the program knows how to check.
struct Catalogue {
  std::vector<ModelType> models;
  Workloads workloads;
  std::string program = "tsafe";

  // Throws InputError.
  [[nodiscard]] const ModelType& model_named(const std::string& name) const;
};

}  // namespace tsafe::cli
