// What a command line asks for.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/explore.h"

namespace tsafe::cli {

struct Output {
  bool json = false;
  bool quiet = false;
  bool changes = false;
  bool actions = false;
};

struct ShowText {
  std::string text;
};

struct ListModels {
  std::optional<ModelType> model;
};

struct ExploreModel {
  Blueprint blueprint;
  ExploreOptions options;
};

struct RunSuite {
  std::string path;
};

struct Request {
  std::variant<ShowText, ListModels, ExploreModel, RunSuite> command;
  Limits limits;
  Output output;
};

// Throws InputError.
Request parse(const std::vector<std::string>& arguments, const std::vector<ModelType>& models);

}  // namespace tsafe::cli
